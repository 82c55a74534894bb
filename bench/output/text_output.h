#ifndef HONE_BENCH_OUTPUT_TEXT_OUTPUT_H_
#define HONE_BENCH_OUTPUT_TEXT_OUTPUT_H_

#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "hone/problem/problem.h"
#include "hone/tuner/tune_options.h"
#include "hone/tuner/tuning.h"

// What `bench tune` shows to people.

namespace hone {

// Names and logs come from users' files, and must not steer the terminal.
std::string Printable(std::string text);

// "412 µs", "2.63 ms"
std::string FormatTime(double ms);

// Draws on standard error if that is a terminal, and clears its line when it goes.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Update(const Progress& progress);

 private:
  const bool on_terminal_;
  const absl::Time start_;
  absl::Time last_drawn_ = absl::InfinitePast();
};

// The closing table: the winner, its gain over the default, and the failures by kind.
std::string Summary(const Problem& problem, const Tuning& tuning);

}  // namespace hone

#endif  // HONE_BENCH_OUTPUT_TEXT_OUTPUT_H_
