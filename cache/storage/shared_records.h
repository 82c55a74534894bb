#ifndef HONE_CACHE_STORAGE_SHARED_RECORDS_H_
#define HONE_CACHE_STORAGE_SHARED_RECORDS_H_

#include "hone/cache/criteria.h"
#include "hone/cache/specialization_ids.h"
#include "hone/cache/storage/record.h"

// The records that both decision files and journals have.

namespace hone {

template <RecordOf<SpecializationIds> S>
void VisitFields(S& shader, auto& field) {
  field("source", shader.source);
  field("ids", shader.ids);
}

template <RecordOf<Criteria> C>
void VisitFields(C& criteria, auto& field) {
  field("reference", criteria.reference);
  field("defaults", criteria.defaults);
  field("host_reference", criteria.host_reference);
  field("objective", criteria.objective);
  field("inputs", criteria.inputs);
}

}  // namespace hone

#endif  // HONE_CACHE_STORAGE_SHARED_RECORDS_H_
