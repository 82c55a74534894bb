#include "hone/keys/fingerprint.h"

#include "absl/strings/escaping.h"
#include "xxhash.h"

namespace hone {
namespace {

std::string Hash(std::string_view bytes) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
  return {std::begin(hash.digest), std::end(hash.digest)};
}

}  // namespace

Fingerprinter& Fingerprinter::Add(std::string_view field) {
  field_hashes_ += Hash(field);
  return *this;
}

std::string Fingerprinter::Finish() const { return absl::BytesToHexString(Hash(field_hashes_)); }

}  // namespace hone
