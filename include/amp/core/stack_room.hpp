#pragma once

/// Room for `count` numbers until the function returns. Only a plan knows how many, and the heap would cost as much as
/// a term.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a type
#define AMP_ON_THE_STACK(type, count) \
  static_cast<type*>(__builtin_alloca_with_align((count) * sizeof(type), 8 * alignof(type)))
// NOLINTEND(bugprone-macro-parentheses)
