// Part of amp::compiled.
#include <amp/inference/hypotheses.ipp>
#include <amp/inference/profile_scan.ipp>
#include <amp/inference/significance.ipp>
#include <amp/inference/systematics.ipp>
#include <amp/inference/toys.ipp>
#include <amp/inference/upper_limit.ipp>
