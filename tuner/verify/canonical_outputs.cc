#include "hone/tuner/verify/canonical_outputs.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "hone/util/status_macros.h"

namespace hone {
namespace {

// An output, and how many of its vectors or elements matter.
struct Column {
  OutputContents* contents;
  size_t rows;

  const Argument& output() const { return *contents->output; }
  size_t row_bytes() const { return output().lanes * SizeOf(output().type); }
};

// A wrong count is itself an output that differs, so it only has to be kept in range.
absl::StatusOr<size_t> RowsOf(const OutputContents& contents, const Bindings& variables) {
  const Argument& output = *contents.output;
  const size_t all = contents.elements.size() / SizeOf(output.type) / output.lanes;
  if (!output.count) return all;
  HONE_ASSIGN_OR_RETURN(const Value count, output.count->Evaluate(variables));
  if (!count.AsNumber()) return output.count->Error("must be a number");
  return static_cast<size_t>(std::clamp(*count.AsNumber(), 0.0, static_cast<double>(all)));
}

// NaN comes last.
std::weak_ordering CompareRows(const Column& column, size_t a, size_t b) {
  return VisitType(column.output().type, [&]<typename T>(T) -> std::weak_ordering {
    const size_t lanes = column.output().lanes;
    for (size_t lane = 0; lane < lanes; ++lane) {
      const auto key = [&](size_t row) {
        const T element = ElementAt<T>(column.contents->elements, (row * lanes) + lane);
        if constexpr (std::is_integral_v<T>) {
          return element;
        } else {
          const auto number = static_cast<double>(element);
          return std::isnan(number) ? std::pair(true, 0.0) : std::pair(false, number);
        }
      };
      if (key(a) != key(b))
        return key(a) < key(b) ? std::weak_ordering::less : std::weak_ordering::greater;
    }
    return std::weak_ordering::equivalent;
  });
}

void SortTogether(std::vector<Column> columns) {
  // Integers lead, since rounding cannot reorder them.
  std::ranges::stable_sort(columns, {},
                           [](const Column& each) { return IsFloat(each.output().type); });
  std::vector<size_t> order(std::ranges::min(columns, {}, &Column::rows).rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) {
    for (const Column& column : columns) {
      if (const auto result = CompareRows(column, a, b); std::is_neq(result))
        return std::is_lt(result);
    }
    return false;
  });
  for (const Column& column : columns) {
    const std::vector<std::byte> unsorted = column.contents->elements;
    const size_t bytes = column.row_bytes();
    for (size_t row = 0; row < order.size(); ++row) {
      std::copy_n(&unsorted[order[row] * bytes], bytes, &column.contents->elements[row * bytes]);
    }
  }
}

void ResetTail(const Column& column) {
  const size_t start = column.rows * column.row_bytes();
  const std::span tail = std::span(column.contents->elements).subspan(start);
  if (column.contents->before.empty()) {
    std::ranges::fill(tail, std::byte{0});
  } else {
    std::ranges::copy(column.contents->before.subspan(start), tail.begin());
  }
}

}  // namespace

bool DecidesCanonicalForm(const Problem& problem, const Argument& output) {
  const auto reads_it = [&](const Argument& other) {
    return other.count && std::ranges::binary_search(other.count->names(), output.name);
  };
  return output.is_output() && (output.count || !output.order.empty() ||
                                std::ranges::any_of(problem.arguments, reads_it));
}

absl::Status Canonicalize(const Bindings& constants, std::span<OutputContents> outputs) {
  Bindings variables = constants;
  for (const auto& [output, elements, before] : outputs) {
    if (output->count || !output->order.empty()) continue;
    variables[output->name] = elements.empty() ? 0 : LoadElement(output->type, elements.data());
  }
  std::map<std::string, std::vector<Column>> orders;
  for (OutputContents& contents : outputs) {
    HONE_ASSIGN_OR_RETURN(const size_t rows, RowsOf(contents, variables));
    ResetTail({&contents, rows});
    if (!contents.output->order.empty())
      orders[contents.output->order].push_back({&contents, rows});
  }
  for (const auto& [name, columns] : orders) SortTogether(columns);
  return absl::OkStatus();
}

}  // namespace hone
