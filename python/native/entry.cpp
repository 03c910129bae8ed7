// Linked into each model that the Python package compiles. It is the library's only public symbol.
#include <type_traits>

#include <amp/cli/hosted.hpp>

// C++ lets no program call `main` by that name.
int main_of_model(int argc, char** argv) asm("main");

extern "C" void amp_start_model(const std::vector<std::string>& words, const std::string& file,
                                std::shared_ptr<const amp::detail::hosted_program>& started) {
  started = amp::detail::host_main(main_of_model, words, file);
}

static_assert(std::is_same_v<decltype(&amp_start_model), amp::detail::model_starter>);
