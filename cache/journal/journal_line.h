#ifndef HONE_CACHE_JOURNAL_JOURNAL_LINE_H_
#define HONE_CACHE_JOURNAL_JOURNAL_LINE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hone/cache/journal_contents.h"
#include "hone/cache/trial.h"

namespace hone {

inline constexpr int kJournalFormat = 2;

// {"KIND":{...},"check":"HASH"} and a line break.
std::string JournalLine(const JournalHeader& header);
std::string JournalLine(const Trial& trial);
std::string JournalLine(const FinalRanking& verdict);

// The format version, if the line starts as a header does in every version.
std::optional<int> JournalFormatOf(std::string_view line);

enum class LineKind : uint8_t { kHeader, kResult, kCut, kDamaged };

// Adds the line's record to `contents`, if it is whole.
LineKind ReadJournalLine(std::string_view line, JournalContents& contents);

}  // namespace hone

#endif  // HONE_CACHE_JOURNAL_JOURNAL_LINE_H_
