#ifndef HONE_PROBLEM_T1_SEARCH_H_
#define HONE_PROBLEM_T1_SEARCH_H_

#include <optional>

#include "absl/status/statusor.h"
#include "hone/problem/problem.h"
#include "hone/problem/t1/field.h"
#include "hone/problem/t1_settings.h"

namespace hone {

// A file's Search and Budget. Of several limits, the first that is reached ends the search.
class T1Search {
 public:
  explicit T1Search(const T1Field& file);

  // Counts the problem's space if a limit is a fraction of it.
  absl::StatusOr<T1Settings> Finish(const T1Field& file, const Problem& problem);

 private:
  void ReadBudget(const T1Field& budget);
  void ReadSearch(const T1Field& search);
  absl::Status ReadAttribute(const T1Field& attribute, T1Strategy& strategy);

  T1Settings settings_;
  std::optional<double> trials_;
  std::optional<double> fraction_;
};

}  // namespace hone

#endif  // HONE_PROBLEM_T1_SEARCH_H_
