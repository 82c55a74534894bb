#ifndef HONE_CACHE_RECORDINGS_CSV_CELL_H_
#define HONE_CACHE_RECORDINGS_CSV_CELL_H_

#include <string>
#include <string_view>

#include "hone/space/value.h"

// How a value is spelt in one cell of a table.

namespace hone {

// The cell that reads back as `value`. Text gets an apostrophe before it where it would otherwise
// pass for a number, for nothing, or in a spreadsheet for a formula.
std::string CsvCell(const Value& value);

// Whether the word starts with such an apostrophe. Others, as in 'row', belong to the text.
bool IsMarkedAsText(std::string_view word);
// The word without it.
std::string Unmarked(const std::string& word);

// As Value::FromWord, but a number may have a decimal comma.
Value ValueOfWord(std::string_view word);

// "Time MS" and "time_ms" are one name.
std::string Normalised(std::string_view name);

}  // namespace hone

#endif  // HONE_CACHE_RECORDINGS_CSV_CELL_H_
