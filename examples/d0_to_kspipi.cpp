// The model is in a header, since strong_phases.cpp has it too.
#include "d0_to_kspipi.hpp"

int main(int argc, char** argv) { return amp::run(d0_to_kspipi(), argc, argv); }
