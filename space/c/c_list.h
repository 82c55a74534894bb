#ifndef HONE_SPACE_C_C_LIST_H_
#define HONE_SPACE_C_C_LIST_H_

#include <vector>

#include "hone/space/c/c_function.h"

// Lists in a CFunction, which has no memory for them: each possible item is a term of its own.

namespace hone {

struct CList {
  struct Item {
    CTerm is_present;
    CTerm value;
  };

  CTerm is_valid;  // True, or an error.
  std::vector<Item> items;
};

struct CRange {
  CTerm start;
  CTerm step;
  CTerm length;  // May be below zero. An error if the range is not valid.
};

// True, or an error.
CTerm IsNoError(const CTerm& term, CFunction& function);

// From the one to three arguments of range().
CRange RangeOf(const std::vector<CTerm>& arguments, CFunction& function);
CList ListOf(const std::vector<CTerm>& values, CFunction& function);
// Not valid if the range has more than 64 items.
CList ListOf(const CRange& range, CFunction& function);
// Where `condition` is false, `more` adds neither items nor errors.
void Append(const CList& more, const CTerm& condition, CList& list, CFunction& function);

CTerm IsIn(const CTerm& value, const CRange& range, CFunction& function);
CTerm IsIn(const CTerm& value, const CList& list, CFunction& function);
CTerm LengthOf(const CList& list, CFunction& function);
CTerm SumOf(const CList& list, CFunction& function);
CTerm ExtremeOf(const CList& list, bool largest, CFunction& function);
CTerm ItemOf(const CList& list, const CTerm& position, CFunction& function);

}  // namespace hone

#endif  // HONE_SPACE_C_C_LIST_H_
