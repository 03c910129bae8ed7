// Keys that amp does not read. Where no checksum shows that they are harmless, one may be a misspelt "formfactor".
#pragma once

#include <string>
#include <vector>

#include <amp/exchange/serialised_json.hpp>

namespace amp::detail {

/// Text under a key that resembles none of the `known` is taken for a comment.
inline void refuse_unknown_keys(const json_field& object, const std::vector<std::string>& known) {
  for (const auto& entry : object.value().items()) {
    const auto is_near = [&](const std::string& each) { return edit_distance(entry.key(), each) <= each.size() / 4; };
    if (!contains(known, entry.key()) && (!entry.value().is_string() || std::ranges::any_of(known, is_near)))
      throw input_error(object.place() + ": " + unknown_name("key", fmt::format("{:.60}", entry.key()), known).what());
  }
}

/// Of a distribution that has been read, and of the document's functions.
inline void refuse_unknown_keys(const json_field& document, const json_field& distribution) {
  for (const json_field& chain : distribution["decay_description"]["chains"].entries()) {
    refuse_unknown_keys(chain, {"name", "weight", "topology", "vertices", "propagators"});
    for (const json_field& vertex : chain["vertices"].entries())
      refuse_unknown_keys(vertex, {"type", "node", "formfactor", "l", "s", "helicities", "parity_factor"});
    for (const json_field& propagator : chain["propagators"].entries())
      refuse_unknown_keys(propagator, {"node", "spin", "parametrization"});
  }
  for (const json_field& function : document.entries_of("functions")) {
    const std::string type = function.text_of("type");
    if (type == "BreitWigner")
      refuse_unknown_keys(function, {"name", "type", "x", "mass", "width", "ma", "mb", "l", "d"});
    if (type == "MultichannelBreitWigner") refuse_unknown_keys(function, {"name", "type", "x", "mass", "channels"});
    if (type == "BlattWeisskopf") refuse_unknown_keys(function, {"name", "type", "x", "radius", "l"});
  }
}

}  // namespace amp::detail
