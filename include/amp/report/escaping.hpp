// Text that stays text.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include <amp/core/error.hpp>
#include <amp/core/utf8.hpp>

namespace amp::detail {

using replacement = std::pair<std::string_view, std::string_view>;

/// Control characters, which neither XML nor LaTeX takes, become spaces.
template <std::size_t Count>
std::string with_replacements(std::string_view text, const std::array<replacement, Count>& table) {
  if (!is_utf8(text))
    throw input_error("the label '" + std::string(text) + "' is not in UTF-8; save its file in that encoding");
  std::string result;
  while (!text.empty()) {
    const auto* found =
        std::ranges::find_if(table, [&](const replacement& entry) { return text.starts_with(entry.first); });
    if (found != table.end()) {
      result += found->second;
      text.remove_prefix(found->first.size());
    } else {
      result += static_cast<unsigned char>(text[0]) < ' ' ? ' ' : text[0];
      text.remove_prefix(1);
    }
  }
  return result;
}

/// For HTML and SVG, in elements and in attributes.
inline std::string markup_text(std::string_view text) {
  static constexpr auto table =
      std::to_array<replacement>({{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
  return with_replacements(text, table);
}

/// For LaTeX without packages. The symbols of labels.hpp become mathematics.
inline std::string latex_text(std::string_view text) {
  // clang-format off
  static constexpr auto table = std::to_array<replacement>({
      {"\\", R"(\textbackslash{})"}, {"{", R"(\{)"}, {"}", R"(\})"}, {"$", R"(\$)"}, {"&", R"(\&)"}, {"#", R"(\#)"},
      {"%", R"(\%)"}, {"_", R"(\_)"}, {"^", R"(\textasciicircum{})"}, {"~", R"(\textasciitilde{})"},
      {"<", R"(\textless{})"}, {">", R"(\textgreater{})"}, {"|", R"(\textbar{})"}, {"\"", R"(\texttt{\char34})"},
      {"`", R"(\texttt{\char18})"}, {"'", "{'}"}, {"--", "-{}-{}"}, {"[", "{[}"}, {"]", "{]}"}, {"*", "{*}"},
      {"K\u0305", R"($\overline{\mathrm{K}}$)"}, {"D\u0305", R"($\overline{\mathrm{D}}$)"},
      {"B\u0305", R"($\overline{\mathrm{B}}$)"}, {"ν\u0305", R"($\bar\nu$)"}, {"\u0305", "bar"},
      {"τ", R"($\tau$)"}, {"θ", R"($\theta$)"}, {"×", R"($\times$)"}, {"Γ", R"($\Gamma$)"},
      {"π", R"($\pi$)"}, {"η", R"($\eta$)"}, {"ρ", R"($\rho$)"}, {"ω", R"($\omega$)"}, {"φ", R"($\phi$)"},
      {"χ", R"($\chi$)"}, {"σ", R"($\sigma$)"}, {"κ", R"($\kappa$)"}, {"μ", R"($\mu$)"}, {"ν", R"($\nu$)"},
      {"γ", R"($\gamma$)"}, {"ψ", R"($\psi$)"}, {"Δ", R"($\Delta$)"}, {"±", R"($\pm$)"}, {"−", "$-$"},
      {"→", R"($\to$)"}, {"′", "$'$"}, {"⁺", "$^+$"}, {"⁻", "$^-$"}, {"⁰", "$^0$"}, {"²", "$^2$"}, {"⁴", "$^4$"},
      {"α", R"($\alpha$)"}, {"β", R"($\beta$)"}, {"δ", R"($\delta$)"}, {"ε", R"($\varepsilon$)"},
      {"ζ", R"($\zeta$)"}, {"ι", R"($\iota$)"}, {"λ", R"($\lambda$)"}, {"ξ", R"($\xi$)"},
      {"υ", R"($\upsilon$)"}, {"Θ", R"($\Theta$)"}, {"Λ", R"($\Lambda$)"}, {"Ξ", R"($\Xi$)"},
      {"Π", R"($\Pi$)"}, {"Σ", R"($\Sigma$)"}, {"Υ", R"($\Upsilon$)"}, {"Φ", R"($\Phi$)"},
      {"Ψ", R"($\Psi$)"}, {"Ω", R"($\Omega$)"}, {"ϕ", R"($\phi$)"}, {"ϒ", R"($\Upsilon$)"},
      {"ϵ", R"($\epsilon$)"}, {"µ", R"($\mu$)"}, {"ℓ", R"($\ell$)"}, {"≤", R"($\le$)"},
      {"≥", R"($\ge$)"}, {"≈", R"($\approx$)"}, {"·", R"($\cdot$)"}, {"∞", R"($\infty$)"},
      {"³", "$^3$"}, {"¹", "$^1$"}, {"₄", "$_4$"}, {"₊", "$_+$"},
      {"₋", "$_-$"},
      {"₀", "$_0$"}, {"₁", "$_1$"}, {"₂", "$_2$"}, {"₃", "$_3$"}, {"ₛ", "$_s$"}, {"ₗ", "$_L$"}});
  // clang-format on
  return with_replacements(text, table);
}

/// With the minus sign of print.
inline std::string printed_number(std::string_view text) {
  return with_replacements(text, std::to_array<replacement>({{"-", "−"}}));
}

}  // namespace amp::detail
