#include "hone/space/c/c_list.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace hone {
namespace {

constexpr int64_t kLongestRange = 1'000'000;  // The interpreter's limit.
constexpr int64_t kLongestUnrolledRange = 64;

CTerm Apply(std::string_view operation, const CTerm& a, const CTerm& b, CFunction& function) {
  return function.Call(operation, {a, b}, a.is_integer && b.is_integer);
}

CTerm Less(const CTerm& a, const CTerm& b, CFunction& function) {
  return function.Call("less", {a, b}, /*is_integer=*/true);
}

CTerm Equal(const CTerm& a, const CTerm& b, CFunction& function) {
  return function.Call("equal", {a, b}, /*is_integer=*/true);
}

// The term, or an error if it is no integer.
CTerm RequireInteger(const CTerm& term, CFunction& function) {
  return term.is_integer ? term : function.Call("bit_or", {term, function.Constant(0)}, true);
}

CTerm AtMost(const CTerm& length, int64_t most, CFunction& function) {
  return function.If(Less(function.Constant(most), length, function), function.Error(), length);
}

}  // namespace

CTerm IsNoError(const CTerm& term, CFunction& function) {
  return function.If(term, function.Constant(1), function.Constant(1));
}

CRange RangeOf(const std::vector<CTerm>& arguments, CFunction& function) {
  const size_t count = arguments.size();
  const CTerm start = count == 1 ? function.Constant(0) : RequireInteger(arguments[0], function);
  const CTerm stop = RequireInteger(arguments[count == 1 ? 0 : 1], function);
  const CTerm step = count == 3 ? RequireInteger(arguments[2], function) : function.Constant(1);
  const CTerm length = Apply("ceil_div", Apply("subtract", stop, start, function), step, function);
  return {start, step, AtMost(length, kLongestRange, function)};
}

CList ListOf(const std::vector<CTerm>& values, CFunction& function) {
  CList list = {function.Constant(1)};
  for (const CTerm& value : values) {
    list.is_valid = function.And(list.is_valid, IsNoError(value, function));
    list.items.push_back({function.Constant(1), value});
  }
  return list;
}

CList ListOf(const CRange& range, CFunction& function) {
  CList list = {IsNoError(AtMost(range.length, kLongestUnrolledRange, function), function)};
  // Items that are known let what is made of them be worked out here.
  const auto small = [](const CTerm& term) {
    const std::optional<int64_t> value = term.known ? term.known->AsInteger() : std::nullopt;
    return value > INT32_MIN && value < INT32_MAX ? value : std::nullopt;
  };
  const std::optional<int64_t> start = small(range.start);
  const std::optional<int64_t> step = small(range.step);
  CTerm item = range.start;
  for (int64_t position = 0; position < kLongestUnrolledRange; ++position) {
    list.items.push_back({Less(function.Constant(position), range.length, function), item});
    item = start && step ? function.Constant(*start + (position + 1) * *step)
                         : Apply("add", item, range.step, function);
  }
  return list;
}

void Append(const CList& more, const CTerm& condition, CList& list, CFunction& function) {
  list.is_valid =
      function.And(list.is_valid, function.If(condition, more.is_valid, function.Constant(1)));
  for (const auto& [is_present, value] : more.items) {
    list.items.push_back({function.And(condition, is_present), value});
  }
}

CTerm IsIn(const CTerm& value, const CRange& range, CFunction& function) {
  const CTerm offset = Apply("subtract", value, range.start, function);
  const CTerm position = Apply("floor_divide", offset, range.step, function);
  const CTerm is_on_a_step = function.Not(Apply("modulo", offset, range.step, function));
  const CTerm is_inside = function.And(function.Not(Less(position, function.Constant(0), function)),
                                       Less(position, range.length, function));
  return function.And(IsNoError(range.length, function), function.And(is_on_a_step, is_inside));
}

CTerm IsIn(const CTerm& value, const CList& list, CFunction& function) {
  CTerm found = function.Constant(0);
  for (const auto& [is_present, item] : list.items) {
    const CTerm is_equal = value.known && item.known ? function.Constant(value.known == item.known)
                                                     : Equal(value, item, function);
    if (is_equal.known && !IsTrue(*is_equal.known)) continue;
    found = function.Or(found, function.And(is_present, is_equal));
  }
  return function.And(function.And(IsNoError(value, function), list.is_valid), found);
}

CTerm LengthOf(const CList& list, CFunction& function) {
  CList ones = list;
  for (CList::Item& item : ones.items) item.value = function.Constant(1);
  return SumOf(ones, function);
}

CTerm SumOf(const CList& list, CFunction& function) {
  CTerm sum = function.Constant(0);
  for (const auto& [is_present, item] : list.items) {
    sum = function.If(is_present, Apply("add", sum, item, function), sum);
  }
  return function.And(list.is_valid, sum);
}

CTerm ExtremeOf(const CList& list, bool largest, CFunction& function) {
  CTerm best = function.Error();
  CTerm has_any = function.Constant(0);
  for (const auto& [is_present, item] : list.items) {
    const CTerm wins = largest ? Less(best, item, function) : Less(item, best, function);
    best = function.If(is_present, function.If(has_any, function.If(wins, item, best), item), best);
    has_any = function.Or(has_any, is_present);
  }
  return function.And(list.is_valid, best);
}

CTerm ItemOf(const CList& list, const CTerm& position, CFunction& function) {
  const CTerm index = RequireInteger(position, function);
  const CTerm wanted = function.If(Less(index, function.Constant(0), function),
                                   Apply("add", index, LengthOf(list, function), function), index);
  CTerm found = function.Error();
  CTerm count = function.Constant(0);
  for (const auto& [is_present, item] : list.items) {
    found = function.If(function.And(is_present, Equal(count, wanted, function)), item, found);
    count = function.If(is_present, Apply("add", count, function.Constant(1), function), count);
  }
  return function.And(list.is_valid, found);
}

}  // namespace hone
