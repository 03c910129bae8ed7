#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <amp/core/config.hpp>
#include <amp/core/parameter_table.hpp>
#include <amp/model/binding.hpp>
#include <amp/model/structure.hpp>

namespace amp {

/// A model at run time: its terms, each on or off, and its parameters. A sum of terms converts to it. Copies are
/// independent and cheap. Its parameters are those of all terms, on or off.
class amplitude_model : public editable_parameters<amplitude_model> {
 public:
  template <model_expression Expression>
  amplitude_model(const Expression& terms) : amplitude_model(detail::for_blocks(terms)) {
    static_cast<void>(detail::require<detail::has_couplings<Expression>, detail::grammar_fault::no_coupling>);
  }
  /// Never defined: it only keeps the compiler from reporting a mistake twice.
  amplitude_model(detail::mistake);
  AMP_INLINE explicit amplitude_model(const detail::model_declaration& declaration, const std::vector<tag>& tags = {});

  [[nodiscard]] const reaction& process() const { return structure().process(); }

  [[nodiscard]] AMP_INLINE std::vector<std::string> term_names() const;
  /// Of a term, or of any term of a group.
  [[nodiscard]] AMP_INLINE bool is_on(const std::string& term) const;

  /// A term, or every term of a group.
  AMP_INLINE amplitude_model& switch_on(const std::string& term);
  /// Likewise.
  AMP_INLINE amplitude_model& switch_off(const std::string& term);

  /// Adds terms to a named group, whose coherent sum gets a fraction of its own.
  AMP_INLINE amplitude_model& group(const std::string& name, const std::vector<std::string>& terms);

  /// The model of the CP-conjugate decay, with the same terms and parameters. Its amplitude is this one's at the
  /// mirrored momenta of the antiparticles, but for CP-violating couplings.
  [[nodiscard]] AMP_INLINE amplitude_model conjugate() const;

  /// With other decays for some terms, such as another lineshape. Each of `terms` takes the place of the term of its
  /// name, whose coupling it keeps unless it has its own.
  [[nodiscard]] AMP_INLINE amplitude_model with_replaced(const detail::model_declaration& terms) const;
  template <model_expression Expression>
  [[nodiscard]] amplitude_model with_replaced(const Expression& terms) const {
    return with_replaced(detail::for_blocks(terms));
  }

  /// With these tags too, for samples to name. Their parameters become the model's. Every model has the tags
  /// "cp_even", "cp_odd" and "self", which is its own decay.
  [[nodiscard]] AMP_INLINE amplitude_model with_tags(const std::vector<tag>& added) const;

  /// With a Gaussian resolution of a mass such as "m23", and of those that identical particles exchange it with. σ is
  /// in GeV, and is called "resolution.m23" unless it has a name. Fits, generated events and projections have it.
  /// Fractions and the amplitude itself stay the true ones.
  [[nodiscard]] AMP_INLINE amplitude_model with_mass_resolution(const std::string& mass, parameter sigma) const;

  /// With mixing in its correlated pairs, integrated over both decay times.
  [[nodiscard]] AMP_INLINE amplitude_model with_pair_mixing(const pair_mixing& mixing) const;

  /// Takes from `other` the state of each term of the same name, and that of each parameter that both declare alike.
  AMP_INLINE amplitude_model& continue_from(const amplitude_model& other);

  /// The indices in parameters() of those that are in use: by a term that is on, by a tag, or by a sample.
  [[nodiscard]] AMP_INLINE std::vector<std::size_t> active_parameters() const;
  /// The same for those among them that float.
  [[nodiscard]] AMP_INLINE std::vector<std::size_t> floating_parameters() const;

  /// The amplitude as a function of one event. It has lost the types of its terms, so this one makes a call for each
  /// factor. `terms.bind(model)` is inlined.
  template <class Kinds = detail::kind_list<>>  // so that only a call compiles it
  [[nodiscard]] auto bind() const {
    check_masses();
    return detail::bound_to<Kinds, std::dynamic_extent>(state());
  }

  // For the layers below.
  AMP_INLINE amplitude_model& fix_as_reference(const std::string& name);
  /// Throws for a mass or width that is 0, or so large that it must be in MeV, and for an unphysical spin state.
  AMP_INLINE void check_masses() const;
  [[nodiscard]] const detail::model_structure& structure() const { return *terms_.structure; }
  [[nodiscard]] AMP_INLINE std::size_t term_index(const std::string& term) const;
  /// Throws if every term is off.
  [[nodiscard]] std::vector<std::size_t> active_terms() const { return terms_.active_terms(); }
  [[nodiscard]] detail::model_state state() const { return {terms_, parameters_}; }

  [[nodiscard]] const std::vector<detail::term_group>& groups() const { return terms_.groups; }
  /// Each with its terms that are on, if it has any.
  [[nodiscard]] AMP_INLINE std::vector<detail::term_group> active_groups() const;
  /// With these parameters of the samples, such as a purity, in place of any earlier ones. They follow the terms'
  /// own, and keep their values and whether they float.
  [[nodiscard]] AMP_INLINE amplitude_model with_sample_parameters(const std::vector<parameter>& added) const;
  [[nodiscard]] AMP_INLINE const detail::resolved_tag& tag_named(const std::string& name) const;
  /// Only these tags' parameters are active. An empty name is no tag.
  AMP_INLINE amplitude_model& use_tags(const std::vector<std::string>& names);
  /// Those of them that are decays of a B.
  [[nodiscard]] AMP_INLINE std::vector<detail::resolved_tag> b_decays_in_use() const;
  /// The density of the columns beside the momenta, or null.
  [[nodiscard]] const detail::column_density* columns() const { return structure().declaration.columns.density.get(); }
  [[nodiscard]] const std::vector<std::string>& column_names() const { return structure().declaration.columns.names; }
  /// Whether its samples are of both flavours. Otherwise the CP asymmetries of its yields are not in use.
  [[nodiscard]] bool splits_yields() const { return splits_yields_; }
  amplitude_model& split_yields(bool splits) {
    splits_yields_ = splits;
    return *this;
  }
  /// With the states of the terms and parameters that stay.
  [[nodiscard]] amplitude_model declared_anew(const detail::model_declaration& declaration) const {
    return declared_anew(declaration, declared_tags());
  }
  /// With a structure that has the same parameters, and perhaps more terms, which are on.
  [[nodiscard]] AMP_INLINE amplitude_model extended_to(detail::model_structure structure) const;
  /// With the shape of each width that decays imply fixed as it is at these values of the parameters.
  [[nodiscard]] AMP_INLINE amplitude_model with_widths_fixed(std::span<const double> values) const;

 private:
  AMP_INLINE amplitude_model& switch_term(std::size_t term, bool on);
  AMP_INLINE void set_up_widths();
  [[nodiscard]] AMP_INLINE std::vector<tag> declared_tags() const;
  [[nodiscard]] AMP_INLINE amplitude_model declared_anew(const detail::model_declaration& declaration,
                                                         const std::vector<tag>& tags) const;

  detail::term_states terms_;
  std::vector<std::string> tags_in_use_;
  bool splits_yields_ = true;
};

/// A self-conjugate decay other than the signal's, whose own events are part of the sample. Its parameters are fixed.
inline tag self_conjugate_tag(const std::string& name, const amplitude_model& decay) {
  return {.name = name, .type = tag::kind::self_conjugate, .model = std::make_shared<const amplitude_model>(decay)};
}

}  // namespace amp

#ifndef AMP_COMPILED
#include <amp/model/amplitude_model.ipp>
#endif
