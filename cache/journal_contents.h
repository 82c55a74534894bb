#ifndef HONE_CACHE_JOURNAL_CONTENTS_H_
#define HONE_CACHE_JOURNAL_CONTENTS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "hone/cache/criteria.h"
#include "hone/cache/trial.h"
#include "hone/keys/adapter_key.h"
#include "hone/space/value.h"

namespace hone {

// What a journal's trials were measured on.
struct JournalHeader {
  std::string problem;  // Its name, for people.
  std::string program;  // TunerProgramKey's fingerprint.
  AdapterKey adapter;
  Bindings shape;
  Criteria criteria;  // Of the trials that follow it. Other inputs have another journal.

  friend bool operator==(const JournalHeader&, const JournalHeader&) = default;
};

// How a search ended: its finalists and its default, timed again side by side.
struct FinalRanking {
  // Fingerprint of the space, the reference and the trials that it was reached from.
  std::string basis;
  std::string space;        // Fingerprint of the space alone.
  std::string stop_reason;  // Such as "converged".
  double elapsed_s = 0;
  // The winner, then the others by time.
  std::vector<Trial> ranking;
  int ties = 0;  // How many of those after the winner cannot be told from it.
  // Other shapes at which the winner was verified. If there are none, the result is known to
  // hold for the journal's shape only.
  std::vector<Bindings> verified_shapes;
  Bindings default_config;
  std::vector<Bindings> finalists;  // All that were timed, also those that were not kept.
  std::vector<std::string> notes;   // What the user should know about the ranking.

  friend bool operator==(const FinalRanking&, const FinalRanking&) = default;
};

// The trials from one header to the next. A run adds a header if its criteria are new.
struct JournalSection {
  int format = 0;
  size_t first_trial = 0;
  Criteria criteria;
};

struct JournalContents {
  JournalHeader header;  // The last.
  std::vector<JournalSection> sections;
  // In the order written. A configuration can recur, and its last trial stands.
  std::vector<Trial> trials;
  std::vector<FinalRanking> finals;
};

}  // namespace hone

#endif  // HONE_CACHE_JOURNAL_CONTENTS_H_
