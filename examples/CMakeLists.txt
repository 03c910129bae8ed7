foreach(example ds_to_kpipi library_calls readme tutorial)
  amp_add_model(${example} ${example}.cpp)
endforeach()
