#ifndef HONE_RUNTIME_DISPATCH_ROUTE_STORE_H_
#define HONE_RUNTIME_DISPATCH_ROUTE_STORE_H_

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "hone/problem/problem.h"
#include "hone/runtime/dispatch/call_form.h"
#include "hone/runtime/dispatch/route.h"
#include "hone/tuner/executable.h"

namespace hone {

// Turns executables into rows, and keeps the routes that the rows share.
class RouteStore {
 public:
  // Both must outlive it.
  RouteStore(const Problem& problem, const CallForm& form) : problem_(problem), form_(form) {}

  // `row` comes with the sizes of the call's buffers.
  void Fill(const Executable& executable, const Bindings& config, bool is_provisional, Row& row);
  void Clear() { routes_.clear(); }

 private:
  // `type` is the one that the kernel gets.
  Feed FeedOf(size_t position, ElementType type, Row& row) const;
  // One that has elements, unless the outputs are all images or records.
  std::optional<size_t> PlaceOfAnOutputBuffer(const Row& row) const;
  bool IsPlain(const Route& route) const;

  const Problem& problem_;
  const CallForm& form_;
  std::map<std::tuple<std::string, bool, std::vector<Step>>, Route> routes_;
};

}  // namespace hone

#endif  // HONE_RUNTIME_DISPATCH_ROUTE_STORE_H_
