#ifndef HONE_RUNTIME_OPERATIONS_OPERATION_SEARCH_H_
#define HONE_RUNTIME_OPERATIONS_OPERATION_SEARCH_H_

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace hone {

class CrashRecord;

// An operation of a set, with its types erased.
struct ErasedOperation {
  std::string name;
  std::string version;
  int priority = 0;
  // Runs it once. With `verify`, a result that differs from the reference's is an error.
  std::function<absl::Status(bool verify)> rehearse;
};

struct OperationTimes {
  struct Timed {
    const ErasedOperation* operation;
    double time_ms;
  };

  std::vector<Timed> fastest_first;
  std::vector<absl::Status> failures;
};

// Verifies the operations of the highest priority at which any works, and times them on the host.
// `operations` are in order of priority. `budget` limits the timing, but each operation that works
// is timed however long that takes. `record` may be null.
OperationTimes SearchOperations(std::span<const ErasedOperation* const> operations,
                                absl::Duration budget, const std::function<absl::Time()>& now,
                                CrashRecord* record);

}  // namespace hone

#endif  // HONE_RUNTIME_OPERATIONS_OPERATION_SEARCH_H_
