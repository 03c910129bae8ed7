// Part of amp::compiled.
#include <amp/io/checkpoint_file.ipp>
#include <amp/io/describe.ipp>
#include <amp/io/input_record.ipp>
#include <amp/io/map_file.ipp>
#include <amp/io/result_file.ipp>
#include <amp/io/shard.ipp>
#include <amp/io/yield_results.ipp>
