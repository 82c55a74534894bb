#ifndef HONE_PROBLEM_OUTLINE_STARTER_FILE_H_
#define HONE_PROBLEM_OUTLINE_STARTER_FILE_H_

#include <string>
#include <vector>

#include "hone/backends/kernel_source.h"
#include "hone/problem/outline/kernel_outline.h"

namespace hone {

// How the kernel was read. Paths are relative to the problem file.
struct StarterSource {
  std::string problem_name;
  std::vector<std::string> files;
  std::vector<std::string> include_folders;
  std::vector<Definition> macros;
};

// A first problem file for the kernel, with its guesses marked.
std::string StarterFile(KernelOutline outline, const StarterSource& source);

}  // namespace hone

#endif  // HONE_PROBLEM_OUTLINE_STARTER_FILE_H_
