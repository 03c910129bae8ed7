// Part of amp::compiled.
#include <amp/columns/declaration.ipp>
