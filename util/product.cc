#include "hone/util/product.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace hone {

const char* Version() {
  return
#include "util/version.inc"
      ;
}

std::string RenameCommand(std::string_view message, std::string_view name) {
  return absl::StrReplaceAll(message, {{"`bench ", absl::StrCat("`", name, " ")}});
}

}  // namespace hone
