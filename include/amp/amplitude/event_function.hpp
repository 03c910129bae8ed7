// A number for each event that no fit changes: an efficiency, a veto, a background's shape, a correction of weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <amp/amplitude/binned_map.hpp>
#include <amp/core/config.hpp>
#include <amp/core/error.hpp>
#include <amp/physics/event_block.hpp>

namespace amp {

/// One event: p[k] is the momentum of the channel's k-th final particle, from 0, in the frame of its source.
class event_momenta {
 public:
  event_momenta(const detail::event_block& block, std::size_t lane) : block_(&block), lane_(lane) {}

  [[nodiscard]] std::size_t size() const { return block_->momenta.size(); }

  four_vector<double> operator[](std::size_t k) const {
    if (k >= size())
      throw input_error("a function asks for p[" + std::to_string(k) + "], and the particles are numbered from 0 to " +
                        std::to_string(size() - 1));
    return block_->momentum(k, lane_);
  }

  /// One of the event's columns, which the function must declare: see with_columns.
  double operator[](std::string_view column) const { return (*block_)[column].lanes[lane_]; }

 private:
  const detail::event_block* block_;
  std::size_t lane_;
};

namespace detail {

/// How the maps of a function are taken.
struct map_use {
  bool as_labels = false;
  std::uint64_t draw = 0;  ///< Unless it is 0, their bins are redrawn within their errors.
};

}  // namespace detail

/// A number, a map or a lambda converts to it: `[](auto p) { return 1 - 0.1 * mass2(p[1] + p[2]); }`. The lambda works
/// on plain doubles, and several threads call it at once. Functions add and multiply.
class event_function {
 public:
  using bound = std::function<detail::column(const detail::event_block&)>;

  /// None.
  event_function() = default;

  AMP_INLINE event_function(double constant);
  AMP_INLINE event_function(const binned_map& map);

  template <class Function>
    requires std::is_invocable_r_v<double, const Function&, event_momenta>
  event_function(Function function)
      : bind_([function = std::move(function)](const reaction& /*process*/, detail::map_use /*use*/) -> bound {
          return [function](const detail::event_block& block) {
            detail::column values{};
            for (std::size_t lane = 0; lane < block.size; ++lane)
              values.lanes[lane] = function(event_momenta(block, lane));
            return values;
          };
        }) {}

  /// From a function of blocks that has to know the channel, and perhaps is one of the square Dalitz plot of a pair.
  static event_function of_blocks(std::function<bound(const reaction&)> bind, std::uint64_t key = 0,
                                  std::string square_pair = {}) {
    event_function result;
    result.bind_ = [bind = std::move(bind)](const reaction& process, detail::map_use /*use*/) { return bind(process); };
    result.key_ = key;
    result.square_pair_ = std::move(square_pair);
    return result;
  }

  explicit operator bool() const { return bind_ != nullptr; }
  [[nodiscard]] bool is_constant() const { return is_constant_; }
  /// A hash of the numbers, maps and vetoes in it. It says nothing of a lambda.
  [[nodiscard]] std::uint64_t key() const { return key_; }
  /// Those that it is made of.
  [[nodiscard]] const std::vector<std::shared_ptr<const binned_map>>& maps() const { return maps_; }
  /// Those that it reads beside the momenta.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// Of a square Dalitz plot that it is written in, or empty.
  [[nodiscard]] const std::string& square_pair() const { return square_pair_; }
  /// With the bins of its maps redrawn within their errors. A map has the same values for the same `draw`, from 1.
  [[nodiscard]] AMP_INLINE event_function redrawn(std::uint64_t draw) const;
  /// The same function of events that are changed first.
  [[nodiscard]] AMP_INLINE event_function
  after(std::function<detail::event_block(const detail::event_block&)> change) const;
  /// None counts as 1. A map is the same for every order of identical particles, unless its numbers are labels.
  [[nodiscard]] bound bind(const reaction& process, bool as_labels = false) const {
    return (bind_ ? *this : event_function(1)).bind_(process, {as_labels});
  }

  friend event_function with_columns(std::vector<std::string> names, event_function function);
  friend event_function operator*(const event_function& a, const event_function& b) { return combined(a, b, true); }
  friend event_function operator+(const event_function& a, const event_function& b) { return combined(a, b, false); }
  event_function& operator*=(const event_function& other) { return *this = *this * other; }
  event_function& operator+=(const event_function& other) { return *this = *this + other; }

 private:
  AMP_INLINE static event_function combined(const event_function& a, const event_function& b, bool product);

  std::function<bound(const reaction&, detail::map_use)> bind_;
  std::vector<std::shared_ptr<const binned_map>> maps_;
  std::vector<std::string> columns_;
  std::string square_pair_;
  std::uint64_t key_ = 0;
  bool is_constant_ = false;
};

/// A function that reads these columns of the events, as `p["n_tracks"]`.
inline event_function with_columns(std::vector<std::string> names, event_function function) {
  function.columns_ = std::move(names);
  return function;
}

namespace detail {

inline event_function as_function(event_function::bound function) {
  return event_function::of_blocks([function = std::move(function)](const reaction& /*process*/) { return function; });
}

}  // namespace detail

/// 0 where the invariant ("m23", "s12", "mprime", …) lies between `low` and `high`, and 1 elsewhere. It holds for every
/// combination of identical particles.
AMP_INLINE event_function veto(const std::string& invariant, double low, double high);

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/amplitude/event_function.ipp>
#endif
