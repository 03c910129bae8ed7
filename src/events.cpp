// Part of amp::compiled.
#include <amp/io/event_columns.ipp>
#include <amp/io/event_file.ipp>
#include <amp/io/table_file.ipp>
