#include "hone/keys/shape_key.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hone/keys/key_text.h"

namespace hone {
namespace {

constexpr double kExactMismatch = 1e6;

double Doublings(int64_t bucket) {
  return bucket > 0 ? static_cast<double>(std::bit_width(static_cast<uint64_t>(bucket - 1))) : -1;
}

}  // namespace

ShapeKey& ShapeKey::AddBucketed(std::string name, int64_t value) {
  parts_.insert_or_assign(std::move(name), Bucket(value));
  return *this;
}

ShapeKey& ShapeKey::AddExact(std::string name, std::string value) {
  parts_.insert_or_assign(std::move(name), std::move(value));
  return *this;
}

std::vector<KeyField> ShapeKey::Fields() const {
  std::vector<KeyField> fields;
  fields.reserve(parts_.size());
  for (const auto& [name, part] : parts_) {
    const auto* bucket = std::get_if<int64_t>(&part);
    fields.push_back({name, bucket != nullptr ? absl::StrCat(*bucket) : std::get<std::string>(part),
                      bucket != nullptr});
  }
  return fields;
}

std::string ShapeKey::ToString() const { return JoinKeyFields(Fields()); }

absl::StatusOr<ShapeKey> ShapeKey::Parse(std::string_view text) {
  absl::StatusOr<std::vector<KeyField>> fields = SplitKeyFields(text);
  if (!fields.ok()) return fields.status();
  ShapeKey key;
  for (KeyField& field : *fields) {
    int64_t size = 0;
    if (key.parts_.contains(field.name) ||
        (field.bucketed && !absl::SimpleAtoi(field.value, &size))) {
      return NotAKey(text, "n<=1024 type=f32, with each name once");
    }
    if (field.bucketed) {
      key.AddBucketed(std::move(field.name), size);
    } else {
      key.AddExact(std::move(field.name), std::move(field.value));
    }
  }
  return key;
}

bool ShapeKey::Covers(const ShapeKey& other) const {
  return std::ranges::equal(parts_, other.parts_, [](const auto& mine, const auto& theirs) {
    if (mine == theirs) return true;
    const auto* bucket = std::get_if<int64_t>(&mine.second);
    const auto* exact = std::get_if<std::string>(&theirs.second);
    int64_t length = 0;
    return mine.first == theirs.first && bucket != nullptr && exact != nullptr &&
           absl::SimpleAtoi(*exact, &length) && Bucket(length) == *bucket;
  });
}

double ShapeKey::DistanceTo(const ShapeKey& other) const {
  constexpr double kUnrelated = std::numeric_limits<double>::infinity();
  if (parts_.size() != other.parts_.size()) return kUnrelated;
  double distance = 0;
  auto next = other.parts_.begin();
  for (const auto& [name, part] : parts_) {
    const auto match = next++;
    if (match->first != name) return kUnrelated;
    if (part == match->second) continue;
    const auto* mine = std::get_if<int64_t>(&part);
    const auto* theirs = std::get_if<int64_t>(&match->second);
    distance += mine != nullptr && theirs != nullptr
                    ? std::abs(Doublings(*mine) - Doublings(*theirs))
                    : kExactMismatch;
  }
  return distance;
}

}  // namespace hone
