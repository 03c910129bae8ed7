amp_add_model(ds_to_kpipi ds_to_kpipi.cpp)
