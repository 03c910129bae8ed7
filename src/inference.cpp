// Part of amp::compiled.
#include <amp/inference/checkpoint_file.ipp>
#include <amp/inference/fit_summary.ipp>
#include <amp/inference/joint_problem.ipp>
#include <amp/inference/minimise.ipp>
#include <amp/inference/problem.ipp>
#include <amp/inference/shard.ipp>
