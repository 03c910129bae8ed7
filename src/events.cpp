// Part of amp::compiled.
#include <amp/amplitude/map_file.ipp>
#include <amp/events/event_columns.ipp>
#include <amp/events/event_file.ipp>
#include <amp/events/row_cut.ipp>
#include <amp/events/table_file.ipp>
