// Part of amp::compiled.
#include <amp/exchange/ampgen.ipp>
