#include "hone/bench/output/text_output.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "hone/backends/select.h"
#include "hone/bench/output/speedup.h"

namespace hone {
namespace {

constexpr std::string_view kClearLine = "\r\x1B[K";
constexpr int kBarWidth = 24;
constexpr size_t kRunnersUpShown = 3;
constexpr size_t kReasonLinesShown = 4;

std::string Row(std::string_view label, const Trial& trial) {
  std::string time = trial.ok() ? FormatTime(trial.time_ms) : std::string(StatusName(trial.status));
  if (trial.ok() && trial.margin_ms > 0) {
    absl::StrAppendFormat(&time, " +-%.1f%%", 100 * trial.margin_ms / trial.time_ms);
  }
  return absl::StrFormat("  %-9s %-18s %s\n", label, time, ToString(trial.config));
}

std::string Ranking(const TuneResult& result) {
  std::string text;
  if (result.best) text = Row("winner", *result.best);
  for (size_t index = 0; index < result.runners_up.size(); ++index) {
    const Trial& trial = result.runners_up[index];
    const bool tie = index < static_cast<size_t>(result.ties);
    if (result.default_trial && trial.config == result.default_trial->config) continue;
    if (tie || index < kRunnersUpShown) text += Row(tie ? "tie" : "next", trial);
  }
  if (!result.default_trial) return text;
  const Trial& standard = *result.default_trial;
  if (result.best && result.best->config == standard.config) {
    return text + "\nThe default is the winner: nothing beat it.\n";
  }
  text += Row("default", standard);
  if (!result.best || !standard.ok()) return text;
  const std::optional<Speedup> speedup = SpeedupOver(standard, *result.best);
  if (!speedup)
    return text + "\nThese times do not show that the winner is faster than the default.\n";
  return text + absl::StrFormat("\nThe winner runs at %.2f times the speed of the default%s.\n",
                                speedup->ratio,
                                speedup->at_least ? ", or more: the times are noisy" : "");
}

std::string Failures(const TuneResult& result) {
  std::map<TrialStatus, std::vector<const Trial*>> by_status;
  for (const Trial& trial : result.trials) {
    if (!trial.ok()) by_status[trial.status].push_back(&trial);
  }
  std::string text = by_status.empty() ? "" : "\nFailures:\n";
  for (const auto& [status, trials] : by_status) {
    absl::StrAppendFormat(&text, "  %5d %-15s such as %s\n", trials.size(), StatusName(status),
                          ToString(trials.front()->config));
    std::vector<std::string_view> lines =
        absl::StrSplit(trials.front()->reason, '\n', absl::SkipWhitespace());
    lines.resize(std::min(lines.size(), kReasonLinesShown));
    for (const std::string_view line : lines) absl::StrAppend(&text, "        ", line, "\n");
  }
  return text;
}

std::string_view Ending(StopReason reason) {
  switch (reason) {
    case StopReason::kExhausted:
      return "nothing was left to try";
    case StopReason::kMaxTrials:
      return "the limit on trials was reached";
    case StopReason::kMaxTime:
      return "the time was up";
    case StopReason::kTarget:
      return "the target was met";
    case StopReason::kConverged:
      return "the search had converged";
    case StopReason::kInterrupted:
      return "it was interrupted; the same command goes on from here";
    case StopReason::kDefaultInDoubt:
      break;
  }
  return "the default is in doubt";
}

}  // namespace

std::string Printable(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter != '\n' && absl::ascii_iscntrl(letter); }, ' ');
  return text;
}

std::string FormatTime(double ms) {
  if (ms < 0.9995) return absl::StrFormat("%.3g us", ms * 1000);
  return ms < 999.5 ? absl::StrFormat("%.4g ms", ms) : absl::StrFormat("%.4g s", ms / 1000);
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1), start_(absl::Now()) {
  if (on_terminal_) std::cerr << "Opening the device..." << std::flush;
}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::cerr << kClearLine << std::flush;
}

void ProgressBar::Update(const Progress& progress) {
  const absl::Time now = absl::Now();
  if (!on_terminal_ || now - last_drawn_ < absl::Milliseconds(80)) return;
  last_drawn_ = now;
  const auto filled = static_cast<int>(progress.fraction * kBarWidth);
  std::cerr << absl::StrFormat(
                   "%s[%s%s] %d trials, %.0f s, best %s", kClearLine, std::string(filled, '#'),
                   std::string(kBarWidth - filled, '.'), progress.trials,
                   absl::ToDoubleSeconds(now - start_),
                   progress.best == nullptr ? "none" : FormatTime(progress.best->time_ms))
            << std::flush;
}

std::string Summary(const Problem& problem, const Tuning& tuning) {
  const TuneResult& result = tuning.result;
  std::string text =
      absl::StrCat(problem.name, " ", ToString(problem.shape), "\non ", Describe(tuning.device),
                   "\n\n", Ranking(result), Failures(result));
  absl::StrAppendFormat(
      &text, "\nTried %d%s configurations, %d of them now, and stopped because %s.\n",
      result.trials.size(), tuning.space_size ? absl::StrCat(" of ", *tuning.space_size) : "",
      result.measured, Ending(result.stop_reason));
  absl::StrAppend(&text, "Outputs were compared with ", result.reference, ".\n");
  if (result.best && !result.covers_bucket) text += "The result holds for this exact shape only.\n";
  if (!result.verified_shapes.empty()) {
    const auto format = [](std::string* out, const Bindings& shape) { *out += ToString(shape); };
    absl::StrAppend(&text, "The winner was also verified at ",
                    absl::StrJoin(result.verified_shapes, "; ", format), ".\n");
  }
  absl::StrAppend(&text, "Journal: ", tuning.journal.string(), "\n");
  for (const std::string& note : result.notes) absl::StrAppend(&text, "\nNote: ", note, "\n");
  for (const Tuning& other : tuning.other_devices) text += "\n" + Summary(problem, other);
  return Printable(std::move(text));
}

}  // namespace hone
