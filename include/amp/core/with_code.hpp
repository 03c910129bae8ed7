// An optional feature whose code comes with the value that asks for it.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <amp/core/error.hpp>

namespace amp::detail {

/// A type that names a function. As a template argument, an inline function itself would hide the whole type under
/// -fvisibility-inlines-hidden.
template <class Code>
concept function_tag = std::is_function_v<std::remove_pointer_t<decltype(Code::function)>>;

/// A Value, and the function that serves it. Only a conversion to this type uses that function, so a header-only
/// program that makes none compiles none of it.
template <class Value, function_tag Code>
class with_code : public Value {
 public:
  with_code() = default;

  template <std::convertible_to<Value> Given>
    requires(!std::same_as<std::remove_cvref_t<Given>, with_code>)
  with_code(Given&& given) : Value(std::forward<Given>(given)), code_(Code::function) {}

  with_code& operator+=(const auto& more) { return *this = static_cast<const Value&>(*this) + more; }
  with_code& operator*=(const auto& more) { return *this = static_cast<const Value&>(*this) * more; }

  [[nodiscard]] auto code() const {
    if (code_ == nullptr) throw error_saying({"a cut, an efficiency or a sample's tags must be assigned as a whole"});
    return code_;
  }

 private:
  std::remove_const_t<decltype(Code::function)> code_ = nullptr;
};

}  // namespace amp::detail
