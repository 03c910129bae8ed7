// Part of amp::compiled.
#include <amp/io/event_columns.ipp>
#include <amp/io/event_file.ipp>
