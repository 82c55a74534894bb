#ifndef HONE_KEYS_FINGERPRINT_H_
#define HONE_KEYS_FINGERPRINT_H_

#include <string>
#include <string_view>

namespace hone {

// Hashes a sequence of fields to 32 hex digits that are the same in every run and release.
class Fingerprinter {
 public:
  // Fields keep their borders: ("ab", "c") and ("a", "bc") differ.
  Fingerprinter& Add(std::string_view field);
  std::string Finish() const;

 private:
  std::string field_hashes_;
};

}  // namespace hone

#endif  // HONE_KEYS_FINGERPRINT_H_
