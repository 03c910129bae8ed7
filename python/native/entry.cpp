// Linked into each model that the Python package compiles. It is the library's only public symbol.
#include <type_traits>

#include <amp/cli/hosted.hpp>

// C++ lets no program call `main` by that name.
int main_of_model(int argc, char** argv) asm("main");

extern "C" void amp_start_model(const std::vector<std::string>& words, const std::string& file,
                                std::shared_ptr<const amp::detail::hosted_program>& started) {
  started = amp::detail::host_main(main_of_model, words, file);
}

// The linker turns the model's calls of `exit` into calls of this.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[noreturn]] void __real_exit(int status);
extern "C" [[noreturn]] void __wrap_exit(int status) {
  amp::detail::leave_hosted_main(status);
  __real_exit(status);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

static_assert(std::is_same_v<decltype(&amp_start_model), amp::detail::model_starter>);
