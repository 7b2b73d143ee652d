<abi-corpus version='2.1' architecture='elf-amd-x86_64'>
  <elf-variable-symbols>
    <elf-symbol name='geodet_aggregate_gradient_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_aggregate_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_analysis_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_array_allocate_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_array_copy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_array_fill_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_array_free_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_backend_count_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_backend_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_backend_info_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_call_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_coefficient_count_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_abort_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_agree_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_create_from_mpi_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_create_from_nccl_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_create_nccl_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_create_threads_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_info_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_refuse_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comm_wait_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_compare_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_comparison_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_context_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_context_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_context_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_context_synchronize_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_contract_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_contract_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_device_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_device_info_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_dtype_bytes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_dtype_name_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_farthest_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_filter_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_filter_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_gaussian_beam_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_graph_count_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_graph_edges_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_colatitudes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_create_healpix_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_create_latlon_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_lmax_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_pixels_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_rings_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_grid_weights_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_group_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_healpix_nside_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_interpolation_weights_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_knn_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_knn_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_last_error_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_least_squares_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_multi_root_tile_reduce_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_nccl_id_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_pixel_centres_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_pixel_locate_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_point_index_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_point_index_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_point_index_knn_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_point_workspace_bytes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polarised_spectra_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polygon_count_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polygon_index_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polygon_index_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polygon_label_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polygon_measure_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_polygon_pairs_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_quadtree_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_quadtree_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_quadtree_label_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_quadtree_leaves_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_random_coefficients_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_reorder_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_report_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_resize_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_resize_workspace_bytes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_segment_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_segment_reduce_gradient_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_segment_reduce_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_segment_softmax_gradient_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_segment_softmax_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_segment_workspace_bytes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_adjoint_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_analysis_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_create_spread_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_divergence_vorticity_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_gradient_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_info_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_least_squares_gradient_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_least_squares_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_regrid_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_share_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_share_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_slopes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_synthesis_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_winds_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_sht_workspace_bytes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_spectrum_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_spectrum_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_status_name_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_stream_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_stream_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_stream_synchronize_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_subtract_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_combine_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_options_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_plan_create_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_plan_destroy_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_plan_run_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_plan_workspace_bytes_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_tile_reduce_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_transport_describe_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_transport_init_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_verdict_name_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='geodet_version_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='probe.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1024' id='e3204322'>
      <subrange length='128' type-id='f0981eeb' id='1eb1687a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='geodet_dtype' id='25507b19'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_FLOAT32' value='1'/>
      <enumerator name='GEODET_FLOAT64' value='2'/>
      <enumerator name='GEODET_COMPLEX64' value='3'/>
      <enumerator name='GEODET_COMPLEX128' value='4'/>
      <enumerator name='GEODET_BOOL' value='5'/>
      <enumerator name='GEODET_FLOAT16' value='6'/>
      <enumerator name='GEODET_BFLOAT16' value='7'/>
      <enumerator name='GEODET_INT32' value='8'/>
      <enumerator name='GEODET_INT64' value='9'/>
    </enum-decl>
    <enum-decl name='geodet_fill' id='4fbc4a76'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_FILL_SEEDED' value='0'/>
      <enumerator name='GEODET_FILL_SPECIAL' value='1'/>
      <enumerator name='GEODET_FILL_RANK' value='2'/>
      <enumerator name='GEODET_FILL_FIRST_POISON' value='3'/>
      <enumerator name='GEODET_FILL_SECOND_POISON' value='4'/>
    </enum-decl>
    <enum-decl name='geodet_latitudes' id='145c8874'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_LATITUDES_GAUSS' value='0'/>
      <enumerator name='GEODET_LATITUDES_LOBATTO' value='1'/>
      <enumerator name='GEODET_LATITUDES_EQUIANGULAR' value='2'/>
      <enumerator name='GEODET_LATITUDES_MIDPOINT' value='3'/>
    </enum-decl>
    <enum-decl name='geodet_layout' id='710af775'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_LAYOUT_PACKED' value='0'/>
      <enumerator name='GEODET_LAYOUT_DENSE' value='1'/>
    </enum-decl>
    <enum-decl name='geodet_mode' id='5855d548'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_MODE_EXACT' value='0'/>
      <enumerator name='GEODET_MODE_FAST' value='1'/>
    </enum-decl>
    <enum-decl name='geodet_operation' id='510c8eac'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_OPERATION_SYNTHESIS' value='1'/>
      <enumerator name='GEODET_OPERATION_ADJOINT' value='2'/>
      <enumerator name='GEODET_OPERATION_ANALYSIS' value='3'/>
      <enumerator name='GEODET_OPERATION_SPECTRUM' value='4'/>
      <enumerator name='GEODET_OPERATION_TILE_REDUCTION' value='5'/>
      <enumerator name='GEODET_OPERATION_FAST_TILE_REDUCTION' value='6'/>
      <enumerator name='GEODET_OPERATION_KNN' value='7'/>
      <enumerator name='GEODET_OPERATION_FARTHEST' value='8'/>
      <enumerator name='GEODET_OPERATION_GROUPING' value='9'/>
      <enumerator name='GEODET_OPERATION_SEGMENTS' value='10'/>
      <enumerator name='GEODET_OPERATION_POLYGONS' value='11'/>
      <enumerator name='GEODET_OPERATION_QUADTREE' value='12'/>
      <enumerator name='GEODET_OPERATION_PIXELS' value='13'/>
      <enumerator name='GEODET_OPERATION_PIXEL_CENTRES' value='14'/>
      <enumerator name='GEODET_OPERATION_FILTER' value='15'/>
      <enumerator name='GEODET_OPERATION_RANDOM_COEFFICIENTS' value='16'/>
    </enum-decl>
    <enum-decl name='geodet_order' id='e34573c1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_ORDER_RING' value='0'/>
      <enumerator name='GEODET_ORDER_NEST' value='1'/>
      <enumerator name='GEODET_ORDER_XY_S_E' value='8'/>
      <enumerator name='GEODET_ORDER_XY_E_S' value='9'/>
      <enumerator name='GEODET_ORDER_XY_W_N' value='10'/>
      <enumerator name='GEODET_ORDER_XY_N_W' value='11'/>
      <enumerator name='GEODET_ORDER_XY_S_W' value='12'/>
      <enumerator name='GEODET_ORDER_XY_E_N' value='13'/>
      <enumerator name='GEODET_ORDER_XY_W_S' value='14'/>
      <enumerator name='GEODET_ORDER_XY_N_E' value='15'/>
    </enum-decl>
    <enum-decl name='geodet_phase' id='2f7505aa'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_PHASE_CONDON_SHORTLEY' value='0'/>
      <enumerator name='GEODET_PHASE_NONE' value='1'/>
    </enum-decl>
    <enum-decl name='geodet_predicate' id='861aae54'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_PREDICATE_CONTAINS' value='0'/>
      <enumerator name='GEODET_PREDICATE_INTERSECTS' value='1'/>
    </enum-decl>
    <enum-decl name='geodet_reduction' id='0752d5e0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_REDUCTION_SUM' value='0'/>
      <enumerator name='GEODET_REDUCTION_MEAN' value='1'/>
      <enumerator name='GEODET_REDUCTION_MIN' value='2'/>
      <enumerator name='GEODET_REDUCTION_MAX' value='3'/>
    </enum-decl>
    <enum-decl name='geodet_status' id='dd18b6d9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_OK' value='0'/>
      <enumerator name='GEODET_ERROR_ARGUMENT' value='1'/>
      <enumerator name='GEODET_ERROR_BACKEND' value='2'/>
      <enumerator name='GEODET_ERROR_UNSUPPORTED' value='3'/>
      <enumerator name='GEODET_ERROR_MEMORY' value='4'/>
      <enumerator name='GEODET_ERROR_DEVICE' value='5'/>
      <enumerator name='GEODET_ERROR_CAPTURE' value='6'/>
      <enumerator name='GEODET_ERROR_MISMATCH' value='7'/>
      <enumerator name='GEODET_ERROR_TRANSPORT' value='8'/>
      <enumerator name='GEODET_ERROR_TIMEOUT' value='9'/>
    </enum-decl>
    <enum-decl name='geodet_verdict' id='14acda28'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_VERDICT_PASS' value='0'/>
      <enumerator name='GEODET_VERDICT_UNSTABLE' value='1'/>
      <enumerator name='GEODET_VERDICT_ROUNDING' value='2'/>
      <enumerator name='GEODET_VERDICT_GROSS' value='3'/>
      <enumerator name='GEODET_VERDICT_UNWRITTEN' value='4'/>
      <enumerator name='GEODET_VERDICT_INPUT_CHANGED' value='5'/>
      <enumerator name='GEODET_VERDICT_OVERRUN' value='6'/>
    </enum-decl>
    <enum-decl name='geodet_weights' id='de3055e8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GEODET_WEIGHTS_DEFAULT' value='0'/>
      <enumerator name='GEODET_WEIGHTS_RING' value='1'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <array-type-def dimensions='1' type-id='9da381c4' size-in-bits='384' id='2de31ed9'>
      <subrange length='6' type-id='f0981eeb' id='52fa524b'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='geodet_aggregation' size-in-bits='256' is-struct='yes' visibility='default' id='fe73b0be'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='index' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='features' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='positions' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='weights' type-id='123bcdbe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_analysis_options' size-in-bits='192' is-struct='yes' visibility='default' id='de13d6a7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='iterations' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='mask' type-id='123bcdbe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_array' size-in-bits='576' is-struct='yes' visibility='default' id='22de5731'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dtype' type-id='3fd85f25' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ndim' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='2de31ed9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_backend_info' size-in-bits='320' is-struct='yes' visibility='default' id='63c4f5d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='problem' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='devices' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_call' size-in-bits='448' is-struct='yes' visibility='default' id='5165dbbc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='stream' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='workspace' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='workspace_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='progress' type-id='56c6249f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='progress_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='report' type-id='9152fcc4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_clouds' size-in-bits='128' is-struct='yes' visibility='default' id='087ee2b2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='points' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offsets' type-id='123bcdbe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_comm_info' size-in-bits='384' is-struct='yes' visibility='default' id='b565fda9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='transport' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rank' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='ranks' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='aborted' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='has_fast_mode' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bytes_sent' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='bytes_received' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_comm_options' size-in-bits='128' is-struct='yes' visibility='default' id='f74ddde9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='timeout' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_comparison' size-in-bits='576' is-struct='yes' visibility='default' id='0f4eb42d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='expected' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='first_run' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='second_run' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='contract' type-id='7e3bfeed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='norm_floors' type-id='a6370261' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='terms' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='reduction' type-id='f16ad8b4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='mode' type-id='ff401684' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='mismatches' type-id='123bcdbe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_context_options' size-in-bits='192' is-struct='yes' visibility='default' id='f93d159e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='backend' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='check_every' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_contract' size-in-bits='192' is-struct='yes' visibility='default' id='84a121ee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='norm_bound' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_bound' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_device_info' size-in-bits='2432' is-struct='yes' visibility='default' id='f35e22af'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='memory_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='compute_major' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2208'>
        <var-decl name='compute_minor' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='multicast' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2272'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='float32_rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='float64_rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_exchange' size-in-bits='384' is-struct='yes' visibility='default' id='8ed1b5f9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='sends' type-id='0657d688' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='send_count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='receives' type-id='0657d688' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='receive_count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='stream' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='timeout' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_filter_options' size-in-bits='256' is-struct='yes' visibility='default' id='1df8e6e7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='factors' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='scale' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='root_power' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_knn_options' size-in-bits='192' is-struct='yes' visibility='default' id='40c11c28'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_distance' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='include_self' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_least_squares_options' size-in-bits='384' is-struct='yes' visibility='default' id='51f8ce63'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='iterations' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tolerance' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='mask' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='residuals' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='iterations_used' type-id='123bcdbe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_message' size-in-bits='192' is-struct='yes' visibility='default' id='7ee44a5b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='peer' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_modes' size-in-bits='192' is-struct='yes' visibility='default' id='cfce9f84'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='lmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='mmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='layout' type-id='8b377f71' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_nccl_id' size-in-bits='1024' is-struct='yes' visibility='default' id='050c4320'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bytes' type-id='e3204322' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_polygons' size-in-bits='192' is-struct='yes' visibility='default' id='4dfcf103'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='vertices' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ring_offsets' type-id='123bcdbe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='polygon_offsets' type-id='123bcdbe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_report' size-in-bits='640' is-struct='yes' visibility='default' id='59e9dd4e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='verdict' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='elements' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='mismatches' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='largest_absolute' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='largest_absolute_at' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='largest_relative' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='largest_relative_at' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='norm_error' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='norm_bound' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_segment_options' size-in-bits='128' is-struct='yes' visibility='default' id='255841c0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reduction' type-id='f16ad8b4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='allow_missing' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_sht_info' size-in-bits='512' is-struct='yes' visibility='default' id='9c869782'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='backend' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='device' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='mmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pixels' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='coefficients' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='plan_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_sht_options' size-in-bits='448' is-struct='yes' visibility='default' id='1b6ae054'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='lmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='mmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='spin' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='precision' type-id='3fd85f25' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='layout' type-id='8b377f71' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='weights' type-id='99d52a4c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='table_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='phase' type-id='b0f07786' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_sht_share' size-in-bits='576' is-struct='yes' visibility='default' id='6981d0b1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='north_first' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='north_pixels' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='south_first' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='south_pixels' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='first_order' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='order_step' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='orders' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='coefficients' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_spectrum_options' size-in-bits='192' is-struct='yes' visibility='default' id='ff171b72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='mmax' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='layout' type-id='8b377f71' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_tile' size-in-bits='640' is-struct='yes' visibility='default' id='9f1f2aa8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='array' type-id='81fafcb0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='row_stride' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_tile_options' size-in-bits='256' is-struct='yes' visibility='default' id='eb93a8f5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reduction' type-id='f16ad8b4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='mode' type-id='ff401684' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='timeout' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='scratch_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='geodet_transport' size-in-bits='448' is-struct='yes' visibility='default' id='7aa794b9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rank' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='ranks' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='device' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='exchange' type-id='315047e5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='abort' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='geodet_aggregation' type-id='fe73b0be' id='913d22d7'/>
    <typedef-decl name='geodet_analysis_options' type-id='de13d6a7' id='48c392a8'/>
    <typedef-decl name='geodet_array' type-id='22de5731' id='81fafcb0'/>
    <typedef-decl name='geodet_backend_info' type-id='63c4f5d9' id='689444ba'/>
    <typedef-decl name='geodet_call' type-id='5165dbbc' id='f00cf3cb'/>
    <typedef-decl name='geodet_clouds' type-id='087ee2b2' id='941d2969'/>
    <typedef-decl name='geodet_comm' type-id='10283854' id='35ee470f'/>
    <typedef-decl name='geodet_comm_info' type-id='b565fda9' id='ee32d78c'/>
    <typedef-decl name='geodet_comm_options' type-id='f74ddde9' id='6faa694e'/>
    <typedef-decl name='geodet_comparison' type-id='0f4eb42d' id='b6d0d1ca'/>
    <typedef-decl name='geodet_context' type-id='0236465f' id='bb82da02'/>
    <typedef-decl name='geodet_context_options' type-id='f93d159e' id='6c21e633'/>
    <typedef-decl name='geodet_contract' type-id='84a121ee' id='5e6cfb05'/>
    <typedef-decl name='geodet_device_info' type-id='f35e22af' id='c9e25652'/>
    <typedef-decl name='geodet_dtype' type-id='25507b19' id='3fd85f25'/>
    <typedef-decl name='geodet_exchange' type-id='8ed1b5f9' id='ea398632'/>
    <typedef-decl name='geodet_fill' type-id='4fbc4a76' id='7d3c11fa'/>
    <typedef-decl name='geodet_filter_options' type-id='1df8e6e7' id='c7ed0420'/>
    <typedef-decl name='geodet_grid' type-id='e11c5fcc' id='fc00007f'/>
    <typedef-decl name='geodet_knn_options' type-id='40c11c28' id='c097aa81'/>
    <typedef-decl name='geodet_latitudes' type-id='145c8874' id='91198668'/>
    <typedef-decl name='geodet_layout' type-id='710af775' id='8b377f71'/>
    <typedef-decl name='geodet_least_squares_options' type-id='51f8ce63' id='707e63c2'/>
    <typedef-decl name='geodet_message' type-id='7ee44a5b' id='2d084ce2'/>
    <typedef-decl name='geodet_mode' type-id='5855d548' id='ff401684'/>
    <typedef-decl name='geodet_modes' type-id='cfce9f84' id='c8e426d5'/>
    <typedef-decl name='geodet_nccl_id' type-id='050c4320' id='57542bf1'/>
    <typedef-decl name='geodet_operation' type-id='510c8eac' id='fc549f88'/>
    <typedef-decl name='geodet_order' type-id='e34573c1' id='0657645d'/>
    <typedef-decl name='geodet_phase' type-id='2f7505aa' id='b0f07786'/>
    <typedef-decl name='geodet_point_index' type-id='626b361d' id='dad7c830'/>
    <typedef-decl name='geodet_polygon_index' type-id='fcf5848d' id='67d97f58'/>
    <typedef-decl name='geodet_polygons' type-id='4dfcf103' id='2c100128'/>
    <typedef-decl name='geodet_predicate' type-id='861aae54' id='436f7bd8'/>
    <typedef-decl name='geodet_progress' type-id='498a3547' id='840e37c4'/>
    <typedef-decl name='geodet_quadtree' type-id='ef5a2eef' id='0ccd508c'/>
    <typedef-decl name='geodet_reduction' type-id='0752d5e0' id='f16ad8b4'/>
    <typedef-decl name='geodet_report' type-id='59e9dd4e' id='b344dd85'/>
    <typedef-decl name='geodet_segment_options' type-id='255841c0' id='c44b7a89'/>
    <typedef-decl name='geodet_sht' type-id='77df1701' id='918f8d8c'/>
    <typedef-decl name='geodet_sht_info' type-id='9c869782' id='612b1d51'/>
    <typedef-decl name='geodet_sht_options' type-id='1b6ae054' id='4447abf1'/>
    <typedef-decl name='geodet_sht_share' type-id='6981d0b1' id='56ea04ac'/>
    <typedef-decl name='geodet_spectrum_options' type-id='ff171b72' id='042d0f39'/>
    <typedef-decl name='geodet_status' type-id='dd18b6d9' id='78a547ed'/>
    <typedef-decl name='geodet_tile' type-id='9f1f2aa8' id='c70ddf4f'/>
    <typedef-decl name='geodet_tile_options' type-id='eb93a8f5' id='1798a18e'/>
    <typedef-decl name='geodet_tile_plan' type-id='c4d00702' id='ec4f9203'/>
    <typedef-decl name='geodet_transport' type-id='7aa794b9' id='0ad4e7e0'/>
    <typedef-decl name='geodet_verdict' type-id='14acda28' id='7201d93c'/>
    <typedef-decl name='geodet_weights' type-id='de3055e8' id='99d52a4c'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='403dbc71' size-in-bits='64' id='e5f872ed'/>
    <pointer-type-def type-id='2088a7ff' size-in-bits='64' id='f29791e3'/>
    <pointer-type-def type-id='c0ebd539' size-in-bits='64' id='8e5a0985'/>
    <pointer-type-def type-id='dc1b6528' size-in-bits='64' id='5a139852'/>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='913d22d7' const='yes' id='13d09d67'/>
    <pointer-type-def type-id='13d09d67' size-in-bits='64' id='7e67a037'/>
    <qualified-type-def type-id='48c392a8' const='yes' id='769e7b38'/>
    <pointer-type-def type-id='769e7b38' size-in-bits='64' id='cd7bbd56'/>
    <qualified-type-def type-id='81fafcb0' const='yes' id='a2a40a20'/>
    <pointer-type-def type-id='a2a40a20' size-in-bits='64' id='123bcdbe'/>
    <qualified-type-def type-id='f00cf3cb' const='yes' id='f2d00dfb'/>
    <pointer-type-def type-id='f2d00dfb' size-in-bits='64' id='0e85c003'/>
    <qualified-type-def type-id='941d2969' const='yes' id='1d25b399'/>
    <pointer-type-def type-id='1d25b399' size-in-bits='64' id='9559e2c9'/>
    <qualified-type-def type-id='35ee470f' const='yes' id='f8b28f7f'/>
    <pointer-type-def type-id='f8b28f7f' size-in-bits='64' id='d617a2cf'/>
    <qualified-type-def type-id='6faa694e' const='yes' id='35b0c27e'/>
    <pointer-type-def type-id='35b0c27e' size-in-bits='64' id='d941ea3c'/>
    <qualified-type-def type-id='b6d0d1ca' const='yes' id='b68a605a'/>
    <pointer-type-def type-id='b68a605a' size-in-bits='64' id='cbd5d050'/>
    <qualified-type-def type-id='6c21e633' const='yes' id='a2e25263'/>
    <pointer-type-def type-id='a2e25263' size-in-bits='64' id='b34788eb'/>
    <qualified-type-def type-id='5e6cfb05' const='yes' id='c7764d55'/>
    <pointer-type-def type-id='c7764d55' size-in-bits='64' id='7e3bfeed'/>
    <qualified-type-def type-id='ea398632' const='yes' id='0ae01682'/>
    <pointer-type-def type-id='0ae01682' size-in-bits='64' id='c6c3aa78'/>
    <qualified-type-def type-id='c7ed0420' const='yes' id='93bd4050'/>
    <pointer-type-def type-id='93bd4050' size-in-bits='64' id='0cec800e'/>
    <qualified-type-def type-id='fc00007f' const='yes' id='49dc028f'/>
    <pointer-type-def type-id='49dc028f' size-in-bits='64' id='ea5829bf'/>
    <qualified-type-def type-id='c097aa81' const='yes' id='04c12811'/>
    <pointer-type-def type-id='04c12811' size-in-bits='64' id='b71254e1'/>
    <qualified-type-def type-id='707e63c2' const='yes' id='fb6d2812'/>
    <pointer-type-def type-id='fb6d2812' size-in-bits='64' id='04d65028'/>
    <qualified-type-def type-id='2d084ce2' const='yes' id='0f0b0472'/>
    <pointer-type-def type-id='0f0b0472' size-in-bits='64' id='0657d688'/>
    <qualified-type-def type-id='c8e426d5' const='yes' id='b71af885'/>
    <pointer-type-def type-id='b71af885' size-in-bits='64' id='ee757b7d'/>
    <qualified-type-def type-id='57542bf1' const='yes' id='334b2c21'/>
    <pointer-type-def type-id='334b2c21' size-in-bits='64' id='ca565551'/>
    <qualified-type-def type-id='dad7c830' const='yes' id='ef2bba00'/>
    <pointer-type-def type-id='ef2bba00' size-in-bits='64' id='abd6101e'/>
    <qualified-type-def type-id='67d97f58' const='yes' id='47db39e8'/>
    <pointer-type-def type-id='47db39e8' size-in-bits='64' id='e01bec66'/>
    <qualified-type-def type-id='2c100128' const='yes' id='18c672b8'/>
    <pointer-type-def type-id='18c672b8' size-in-bits='64' id='92665bd6'/>
    <qualified-type-def type-id='0ccd508c' const='yes' id='55a0e23c'/>
    <pointer-type-def type-id='55a0e23c' size-in-bits='64' id='e243e8a2'/>
    <qualified-type-def type-id='c44b7a89' const='yes' id='b4fd9559'/>
    <pointer-type-def type-id='b4fd9559' size-in-bits='64' id='5e324409'/>
    <qualified-type-def type-id='918f8d8c' const='yes' id='753563dc'/>
    <pointer-type-def type-id='753563dc' size-in-bits='64' id='790c5c42'/>
    <qualified-type-def type-id='4447abf1' const='yes' id='3b4ade01'/>
    <pointer-type-def type-id='3b4ade01' size-in-bits='64' id='81dbbdb1'/>
    <qualified-type-def type-id='042d0f39' const='yes' id='f93e5c49'/>
    <pointer-type-def type-id='f93e5c49' size-in-bits='64' id='c02b6fd9'/>
    <qualified-type-def type-id='c70ddf4f' const='yes' id='b7495b1f'/>
    <pointer-type-def type-id='b7495b1f' size-in-bits='64' id='bd7a946f'/>
    <qualified-type-def type-id='1798a18e' const='yes' id='2b10af5e'/>
    <pointer-type-def type-id='2b10af5e' size-in-bits='64' id='3f44339c'/>
    <qualified-type-def type-id='ec4f9203' const='yes' id='3ad07373'/>
    <pointer-type-def type-id='3ad07373' size-in-bits='64' id='ef25951b'/>
    <qualified-type-def type-id='0ad4e7e0' const='yes' id='60f3aaf0'/>
    <pointer-type-def type-id='60f3aaf0' size-in-bits='64' id='7995f52e'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <pointer-type-def type-id='48c392a8' size-in-bits='64' id='9ab0b2cf'/>
    <pointer-type-def type-id='81fafcb0' size-in-bits='64' id='d594cd49'/>
    <pointer-type-def type-id='689444ba' size-in-bits='64' id='26f56231'/>
    <pointer-type-def type-id='f00cf3cb' size-in-bits='64' id='243ae3ca'/>
    <pointer-type-def type-id='35ee470f' size-in-bits='64' id='a8eb4352'/>
    <pointer-type-def type-id='a8eb4352' size-in-bits='64' id='625b35e8'/>
    <pointer-type-def type-id='ee32d78c' size-in-bits='64' id='2cd37da1'/>
    <pointer-type-def type-id='6faa694e' size-in-bits='64' id='a604b0c1'/>
    <pointer-type-def type-id='b6d0d1ca' size-in-bits='64' id='b0d1eafd'/>
    <pointer-type-def type-id='bb82da02' size-in-bits='64' id='efbfd217'/>
    <pointer-type-def type-id='efbfd217' size-in-bits='64' id='a7f7f607'/>
    <pointer-type-def type-id='6c21e633' size-in-bits='64' id='f976bff4'/>
    <pointer-type-def type-id='5e6cfb05' size-in-bits='64' id='c080a834'/>
    <pointer-type-def type-id='c9e25652' size-in-bits='64' id='89db71a7'/>
    <pointer-type-def type-id='c7ed0420' size-in-bits='64' id='c683248f'/>
    <pointer-type-def type-id='fc00007f' size-in-bits='64' id='9a8b852a'/>
    <pointer-type-def type-id='9a8b852a' size-in-bits='64' id='49a25f00'/>
    <pointer-type-def type-id='c097aa81' size-in-bits='64' id='3f8eb2be'/>
    <pointer-type-def type-id='707e63c2' size-in-bits='64' id='fcf62d33'/>
    <pointer-type-def type-id='57542bf1' size-in-bits='64' id='0693d276'/>
    <pointer-type-def type-id='dad7c830' size-in-bits='64' id='2a40839d'/>
    <pointer-type-def type-id='2a40839d' size-in-bits='64' id='3a8f5915'/>
    <pointer-type-def type-id='67d97f58' size-in-bits='64' id='3a943bad'/>
    <pointer-type-def type-id='3a943bad' size-in-bits='64' id='be59b585'/>
    <pointer-type-def type-id='840e37c4' size-in-bits='64' id='56c6249f'/>
    <pointer-type-def type-id='0ccd508c' size-in-bits='64' id='269d5687'/>
    <pointer-type-def type-id='269d5687' size-in-bits='64' id='76af7257'/>
    <pointer-type-def type-id='59e9dd4e' size-in-bits='64' id='9152fcc4'/>
    <pointer-type-def type-id='b344dd85' size-in-bits='64' id='9152fcc5'/>
    <pointer-type-def type-id='c44b7a89' size-in-bits='64' id='6334f066'/>
    <pointer-type-def type-id='918f8d8c' size-in-bits='64' id='99647159'/>
    <pointer-type-def type-id='99647159' size-in-bits='64' id='ec1e9809'/>
    <pointer-type-def type-id='612b1d51' size-in-bits='64' id='07737190'/>
    <pointer-type-def type-id='4447abf1' size-in-bits='64' id='0f261272'/>
    <pointer-type-def type-id='56ea04ac' size-in-bits='64' id='d72bf869'/>
    <pointer-type-def type-id='042d0f39' size-in-bits='64' id='95f49ad0'/>
    <pointer-type-def type-id='1798a18e' size-in-bits='64' id='a3a36125'/>
    <pointer-type-def type-id='ec4f9203' size-in-bits='64' id='8d3af120'/>
    <pointer-type-def type-id='8d3af120' size-in-bits='64' id='5dc972be'/>
    <pointer-type-def type-id='0ad4e7e0' size-in-bits='64' id='039cc861'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <pointer-type-def type-id='8d78a70e' size-in-bits='64' id='4115d038'/>
    <pointer-type-def type-id='d3f24ca8' size-in-bits='64' id='4386ff72'/>
    <pointer-type-def type-id='a86e5f5e' size-in-bits='64' id='d4e33790'/>
    <pointer-type-def type-id='b37f05e6' size-in-bits='64' id='b1f94fc8'/>
    <pointer-type-def type-id='3cf71fd4' size-in-bits='64' id='5934d00e'/>
    <pointer-type-def type-id='ee3c7b68' size-in-bits='64' id='17fa9232'/>
    <pointer-type-def type-id='c501fc1b' size-in-bits='64' id='f3ba9d4f'/>
    <pointer-type-def type-id='2e743904' size-in-bits='64' id='c1e03f66'/>
    <pointer-type-def type-id='464c9b7e' size-in-bits='64' id='fedc4580'/>
    <pointer-type-def type-id='c9557163' size-in-bits='64' id='7fdc2247'/>
    <pointer-type-def type-id='ff7cb4e7' size-in-bits='64' id='9b38897b'/>
    <pointer-type-def type-id='13c521de' size-in-bits='64' id='dbd40d58'/>
    <pointer-type-def type-id='a98bfbdc' size-in-bits='64' id='a0b4a26e'/>
    <pointer-type-def type-id='9c159f5a' size-in-bits='64' id='b555f964'/>
    <pointer-type-def type-id='4bf4d275' size-in-bits='64' id='1e859bd9'/>
    <pointer-type-def type-id='581e0f9f' size-in-bits='64' id='cf5f9c5b'/>
    <pointer-type-def type-id='60aaf9e4' size-in-bits='64' id='c2abe5ee'/>
    <pointer-type-def type-id='9529fd99' size-in-bits='64' id='77a63add'/>
    <pointer-type-def type-id='c3c61e88' size-in-bits='64' id='afaa8ca2'/>
    <pointer-type-def type-id='e5793002' size-in-bits='64' id='ed2b0354'/>
    <pointer-type-def type-id='a5a30bf2' size-in-bits='64' id='bdcd2a0c'/>
    <pointer-type-def type-id='c48e2365' size-in-bits='64' id='1ffe0841'/>
    <pointer-type-def type-id='4b7f3785' size-in-bits='64' id='f0b51931'/>
    <pointer-type-def type-id='d04e8fd4' size-in-bits='64' id='864f5a66'/>
    <pointer-type-def type-id='2e8f1288' size-in-bits='64' id='afd900e2'/>
    <pointer-type-def type-id='5e5c1499' size-in-bits='64' id='569e9ca5'/>
    <pointer-type-def type-id='b02b8f11' size-in-bits='64' id='6a30f2a5'/>
    <pointer-type-def type-id='358b17e8' size-in-bits='64' id='74bb9e02'/>
    <pointer-type-def type-id='053d983d' size-in-bits='64' id='a7346c89'/>
    <pointer-type-def type-id='14c9d28a' size-in-bits='64' id='c6ae85d4'/>
    <pointer-type-def type-id='045ff795' size-in-bits='64' id='10364611'/>
    <pointer-type-def type-id='ef6abde7' size-in-bits='64' id='51a047db'/>
    <pointer-type-def type-id='45cc9435' size-in-bits='64' id='a580c529'/>
    <pointer-type-def type-id='ad097f90' size-in-bits='64' id='9a2dfdda'/>
    <pointer-type-def type-id='cfd90de4' size-in-bits='64' id='deabd68e'/>
    <pointer-type-def type-id='f6a9e867' size-in-bits='64' id='69cd6843'/>
    <pointer-type-def type-id='ab5f4073' size-in-bits='64' id='49054fbf'/>
    <pointer-type-def type-id='e67dc636' size-in-bits='64' id='7e5d0920'/>
    <pointer-type-def type-id='0675c49c' size-in-bits='64' id='b3bb2816'/>
    <pointer-type-def type-id='9a0e9084' size-in-bits='64' id='f1169d4e'/>
    <pointer-type-def type-id='caf6d401' size-in-bits='64' id='c907f56d'/>
    <pointer-type-def type-id='6c74ff70' size-in-bits='64' id='b327cdda'/>
    <pointer-type-def type-id='e37e6adc' size-in-bits='64' id='8d114b46'/>
    <pointer-type-def type-id='dc020b3b' size-in-bits='64' id='f8281687'/>
    <pointer-type-def type-id='7cc12414' size-in-bits='64' id='f53b99d6'/>
    <pointer-type-def type-id='418b04b6' size-in-bits='64' id='357b7c68'/>
    <pointer-type-def type-id='00af6e74' size-in-bits='64' id='8147c39e'/>
    <pointer-type-def type-id='bbaaa105' size-in-bits='64' id='632573d1'/>
    <pointer-type-def type-id='ea53ada7' size-in-bits='64' id='69ab2c83'/>
    <pointer-type-def type-id='f2390e81' size-in-bits='64' id='41a5a78d'/>
    <pointer-type-def type-id='baafbf58' size-in-bits='64' id='9442e672'/>
    <pointer-type-def type-id='8765f3a6' size-in-bits='64' id='e0e4cb88'/>
    <pointer-type-def type-id='768083b4' size-in-bits='64' id='e6c290ee'/>
    <pointer-type-def type-id='8a2ab078' size-in-bits='64' id='c0f006ca'/>
    <pointer-type-def type-id='533dacb3' size-in-bits='64' id='47620557'/>
    <pointer-type-def type-id='0dbe7de5' size-in-bits='64' id='4fff6d09'/>
    <pointer-type-def type-id='9b522b64' size-in-bits='64' id='2a9a8cb6'/>
    <pointer-type-def type-id='f5c53114' size-in-bits='64' id='ea0b6bf6'/>
    <pointer-type-def type-id='fccc1806' size-in-bits='64' id='37debde0'/>
    <pointer-type-def type-id='23bcebe3' size-in-bits='64' id='3a4d9557'/>
    <pointer-type-def type-id='5c47cf65' size-in-bits='64' id='4f45e539'/>
    <pointer-type-def type-id='b9f4aa74' size-in-bits='64' id='521cff2e'/>
    <pointer-type-def type-id='9142a461' size-in-bits='64' id='aa10e505'/>
    <pointer-type-def type-id='f5ee7019' size-in-bits='64' id='0fa00d45'/>
    <pointer-type-def type-id='c8106091' size-in-bits='64' id='08fc4c7d'/>
    <pointer-type-def type-id='effab3d9' size-in-bits='64' id='c5c4d065'/>
    <pointer-type-def type-id='17a18b2b' size-in-bits='64' id='5d455d17'/>
    <pointer-type-def type-id='18897465' size-in-bits='64' id='be6d1a69'/>
    <pointer-type-def type-id='17f4f38b' size-in-bits='64' id='74da91df'/>
    <pointer-type-def type-id='0382662a' size-in-bits='64' id='ff408fec'/>
    <pointer-type-def type-id='a7dab73c' size-in-bits='64' id='f9a5eba6'/>
    <pointer-type-def type-id='d95aeaa9' size-in-bits='64' id='315047e5'/>
    <pointer-type-def type-id='276427e1' size-in-bits='64' id='1db260e5'/>
    <pointer-type-def type-id='3a059113' size-in-bits='64' id='e456debf'/>
    <pointer-type-def type-id='422fbe0f' size-in-bits='64' id='02dccabb'/>
    <pointer-type-def type-id='69757987' size-in-bits='64' id='22099583'/>
    <pointer-type-def type-id='b3f73832' size-in-bits='64' id='6e0096b4'/>
    <pointer-type-def type-id='44d02f1e' size-in-bits='64' id='7b25b1e0'/>
    <pointer-type-def type-id='00b438bc' size-in-bits='64' id='c834b48e'/>
    <pointer-type-def type-id='a47a063d' size-in-bits='64' id='51c8cc09'/>
    <pointer-type-def type-id='ab7200eb' size-in-bits='64' id='93912cf7'/>
    <pointer-type-def type-id='3cb6c438' size-in-bits='64' id='33837ada'/>
    <pointer-type-def type-id='16b5f348' size-in-bits='64' id='f7dfd3ba'/>
    <pointer-type-def type-id='635a8528' size-in-bits='64' id='9c5e349a'/>
    <pointer-type-def type-id='5864705c' size-in-bits='64' id='c2d446be'/>
    <pointer-type-def type-id='72c10b7f' size-in-bits='64' id='44add35b'/>
    <pointer-type-def type-id='e95d21c7' size-in-bits='64' id='d179ea4b'/>
    <pointer-type-def type-id='9a8b92d6' size-in-bits='64' id='8428c270'/>
    <pointer-type-def type-id='b6d3e30e' size-in-bits='64' id='494e8838'/>
    <pointer-type-def type-id='d0448e43' size-in-bits='64' id='53bb8437'/>
    <pointer-type-def type-id='6b3d8eb9' size-in-bits='64' id='ed39af9d'/>
    <pointer-type-def type-id='d2984ce2' size-in-bits='64' id='949131cc'/>
    <pointer-type-def type-id='09bc6292' size-in-bits='64' id='462ca834'/>
    <pointer-type-def type-id='d075b9e2' size-in-bits='64' id='f2031424'/>
    <pointer-type-def type-id='48f8c4e8' size-in-bits='64' id='16049e8a'/>
    <pointer-type-def type-id='41aa66ff' size-in-bits='64' id='a574ddfb'/>
    <pointer-type-def type-id='24cb1cf9' size-in-bits='64' id='180c70dd'/>
    <pointer-type-def type-id='0ba7588a' size-in-bits='64' id='422bbb8c'/>
    <pointer-type-def type-id='8046f73b' size-in-bits='64' id='d36b94af'/>
    <pointer-type-def type-id='d6db7665' size-in-bits='64' id='03161ff9'/>
    <pointer-type-def type-id='bed80b20' size-in-bits='64' id='321360a2'/>
    <pointer-type-def type-id='7cbe24bf' size-in-bits='64' id='29e0455b'/>
    <pointer-type-def type-id='89ae62ac' size-in-bits='64' id='638c30a6'/>
    <pointer-type-def type-id='c5331b61' size-in-bits='64' id='4e2714d5'/>
    <pointer-type-def type-id='0b5b94f4' size-in-bits='64' id='56d159b6'/>
    <pointer-type-def type-id='7b5ced03' size-in-bits='64' id='f1eb0faf'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='geodet_comm' is-struct='yes' visibility='default' is-declaration-only='yes' id='10283854'/>
    <class-decl name='geodet_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='0236465f'/>
    <class-decl name='geodet_grid' is-struct='yes' visibility='default' is-declaration-only='yes' id='e11c5fcc'/>
    <class-decl name='geodet_point_index' is-struct='yes' visibility='default' is-declaration-only='yes' id='626b361d'/>
    <class-decl name='geodet_polygon_index' is-struct='yes' visibility='default' is-declaration-only='yes' id='fcf5848d'/>
    <class-decl name='geodet_quadtree' is-struct='yes' visibility='default' is-declaration-only='yes' id='ef5a2eef'/>
    <class-decl name='geodet_sht' is-struct='yes' visibility='default' is-declaration-only='yes' id='77df1701'/>
    <class-decl name='geodet_tile_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='c4d00702'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='geodet_aggregate_type' type-id='51a047db' mangled-name='geodet_aggregate_type' visibility='default' elf-symbol-id='geodet_aggregate_type'/>
    <var-decl name='geodet_aggregate_gradient_type' type-id='10364611' mangled-name='geodet_aggregate_gradient_type' visibility='default' elf-symbol-id='geodet_aggregate_gradient_type'/>
    <var-decl name='geodet_analysis_options_init_type' type-id='6e0096b4' mangled-name='geodet_analysis_options_init_type' visibility='default' elf-symbol-id='geodet_analysis_options_init_type'/>
    <var-decl name='geodet_array_allocate_type' type-id='74bb9e02' mangled-name='geodet_array_allocate_type' visibility='default' elf-symbol-id='geodet_array_allocate_type'/>
    <var-decl name='geodet_array_copy_type' type-id='4386ff72' mangled-name='geodet_array_copy_type' visibility='default' elf-symbol-id='geodet_array_copy_type'/>
    <var-decl name='geodet_array_fill_type' type-id='d4e33790' mangled-name='geodet_array_fill_type' visibility='default' elf-symbol-id='geodet_array_fill_type'/>
    <var-decl name='geodet_array_free_type' type-id='7b25b1e0' mangled-name='geodet_array_free_type' visibility='default' elf-symbol-id='geodet_array_free_type'/>
    <var-decl name='geodet_backend_count_type' type-id='1db260e5' mangled-name='geodet_backend_count_type' visibility='default' elf-symbol-id='geodet_backend_count_type'/>
    <var-decl name='geodet_backend_describe_type' type-id='be6d1a69' mangled-name='geodet_backend_describe_type' visibility='default' elf-symbol-id='geodet_backend_describe_type'/>
    <var-decl name='geodet_backend_info_init_type' type-id='c834b48e' mangled-name='geodet_backend_info_init_type' visibility='default' elf-symbol-id='geodet_backend_info_init_type'/>
    <var-decl name='geodet_call_init_type' type-id='51c8cc09' mangled-name='geodet_call_init_type' visibility='default' elf-symbol-id='geodet_call_init_type'/>
    <var-decl name='geodet_coefficient_count_type' type-id='22099583' mangled-name='geodet_coefficient_count_type' visibility='default' elf-symbol-id='geodet_coefficient_count_type'/>
    <var-decl name='geodet_comm_abort_type' type-id='93912cf7' mangled-name='geodet_comm_abort_type' visibility='default' elf-symbol-id='geodet_comm_abort_type'/>
    <var-decl name='geodet_comm_agree_type' type-id='a7346c89' mangled-name='geodet_comm_agree_type' visibility='default' elf-symbol-id='geodet_comm_agree_type'/>
    <var-decl name='geodet_comm_create_type' type-id='569e9ca5' mangled-name='geodet_comm_create_type' visibility='default' elf-symbol-id='geodet_comm_create_type'/>
    <var-decl name='geodet_comm_create_from_mpi_type' type-id='0fa00d45' mangled-name='geodet_comm_create_from_mpi_type' visibility='default' elf-symbol-id='geodet_comm_create_from_mpi_type'/>
    <var-decl name='geodet_comm_create_from_nccl_type' type-id='f9a5eba6' mangled-name='geodet_comm_create_from_nccl_type' visibility='default' elf-symbol-id='geodet_comm_create_from_nccl_type'/>
    <var-decl name='geodet_comm_create_nccl_type' type-id='7fdc2247' mangled-name='geodet_comm_create_nccl_type' visibility='default' elf-symbol-id='geodet_comm_create_nccl_type'/>
    <var-decl name='geodet_comm_create_threads_type' type-id='0fa00d45' mangled-name='geodet_comm_create_threads_type' visibility='default' elf-symbol-id='geodet_comm_create_threads_type'/>
    <var-decl name='geodet_comm_describe_type' type-id='b1f94fc8' mangled-name='geodet_comm_describe_type' visibility='default' elf-symbol-id='geodet_comm_describe_type'/>
    <var-decl name='geodet_comm_destroy_type' type-id='93912cf7' mangled-name='geodet_comm_destroy_type' visibility='default' elf-symbol-id='geodet_comm_destroy_type'/>
    <var-decl name='geodet_comm_info_init_type' type-id='33837ada' mangled-name='geodet_comm_info_init_type' visibility='default' elf-symbol-id='geodet_comm_info_init_type'/>
    <var-decl name='geodet_comm_options_init_type' type-id='f7dfd3ba' mangled-name='geodet_comm_options_init_type' visibility='default' elf-symbol-id='geodet_comm_options_init_type'/>
    <var-decl name='geodet_comm_refuse_type' type-id='a7346c89' mangled-name='geodet_comm_refuse_type' visibility='default' elf-symbol-id='geodet_comm_refuse_type'/>
    <var-decl name='geodet_comm_wait_type' type-id='c6ae85d4' mangled-name='geodet_comm_wait_type' visibility='default' elf-symbol-id='geodet_comm_wait_type'/>
    <var-decl name='geodet_compare_type' type-id='5934d00e' mangled-name='geodet_compare_type' visibility='default' elf-symbol-id='geodet_compare_type'/>
    <var-decl name='geodet_comparison_init_type' type-id='9c5e349a' mangled-name='geodet_comparison_init_type' visibility='default' elf-symbol-id='geodet_comparison_init_type'/>
    <var-decl name='geodet_context_create_type' type-id='17fa9232' mangled-name='geodet_context_create_type' visibility='default' elf-symbol-id='geodet_context_create_type'/>
    <var-decl name='geodet_context_destroy_type' type-id='c2d446be' mangled-name='geodet_context_destroy_type' visibility='default' elf-symbol-id='geodet_context_destroy_type'/>
    <var-decl name='geodet_context_options_init_type' type-id='44add35b' mangled-name='geodet_context_options_init_type' visibility='default' elf-symbol-id='geodet_context_options_init_type'/>
    <var-decl name='geodet_context_synchronize_type' type-id='3a4d9557' mangled-name='geodet_context_synchronize_type' visibility='default' elf-symbol-id='geodet_context_synchronize_type'/>
    <var-decl name='geodet_contract_describe_type' type-id='aa10e505' mangled-name='geodet_contract_describe_type' visibility='default' elf-symbol-id='geodet_contract_describe_type'/>
    <var-decl name='geodet_contract_init_type' type-id='d179ea4b' mangled-name='geodet_contract_init_type' visibility='default' elf-symbol-id='geodet_contract_init_type'/>
    <var-decl name='geodet_device_describe_type' type-id='08fc4c7d' mangled-name='geodet_device_describe_type' visibility='default' elf-symbol-id='geodet_device_describe_type'/>
    <var-decl name='geodet_device_info_init_type' type-id='8428c270' mangled-name='geodet_device_info_init_type' visibility='default' elf-symbol-id='geodet_device_info_init_type'/>
    <var-decl name='geodet_dtype_bytes_type' type-id='02dccabb' mangled-name='geodet_dtype_bytes_type' visibility='default' elf-symbol-id='geodet_dtype_bytes_type'/>
    <var-decl name='geodet_dtype_name_type' type-id='f29791e3' mangled-name='geodet_dtype_name_type' visibility='default' elf-symbol-id='geodet_dtype_name_type'/>
    <var-decl name='geodet_farthest_type' type-id='f8281687' mangled-name='geodet_farthest_type' visibility='default' elf-symbol-id='geodet_farthest_type'/>
    <var-decl name='geodet_filter_type' type-id='c907f56d' mangled-name='geodet_filter_type' visibility='default' elf-symbol-id='geodet_filter_type'/>
    <var-decl name='geodet_filter_options_init_type' type-id='494e8838' mangled-name='geodet_filter_options_init_type' visibility='default' elf-symbol-id='geodet_filter_options_init_type'/>
    <var-decl name='geodet_gaussian_beam_type' type-id='6a30f2a5' mangled-name='geodet_gaussian_beam_type' visibility='default' elf-symbol-id='geodet_gaussian_beam_type'/>
    <var-decl name='geodet_graph_count_type' type-id='b3bb2816' mangled-name='geodet_graph_count_type' visibility='default' elf-symbol-id='geodet_graph_count_type'/>
    <var-decl name='geodet_graph_edges_type' type-id='9a2dfdda' mangled-name='geodet_graph_edges_type' visibility='default' elf-symbol-id='geodet_graph_edges_type'/>
    <var-decl name='geodet_grid_colatitudes_type' type-id='f3ba9d4f' mangled-name='geodet_grid_colatitudes_type' visibility='default' elf-symbol-id='geodet_grid_colatitudes_type'/>
    <var-decl name='geodet_grid_create_healpix_type' type-id='ff408fec' mangled-name='geodet_grid_create_healpix_type' visibility='default' elf-symbol-id='geodet_grid_create_healpix_type'/>
    <var-decl name='geodet_grid_create_latlon_type' type-id='521cff2e' mangled-name='geodet_grid_create_latlon_type' visibility='default' elf-symbol-id='geodet_grid_create_latlon_type'/>
    <var-decl name='geodet_grid_destroy_type' type-id='53bb8437' mangled-name='geodet_grid_destroy_type' visibility='default' elf-symbol-id='geodet_grid_destroy_type'/>
    <var-decl name='geodet_grid_lmax_type' type-id='e456debf' mangled-name='geodet_grid_lmax_type' visibility='default' elf-symbol-id='geodet_grid_lmax_type'/>
    <var-decl name='geodet_grid_pixels_type' type-id='e456debf' mangled-name='geodet_grid_pixels_type' visibility='default' elf-symbol-id='geodet_grid_pixels_type'/>
    <var-decl name='geodet_grid_rings_type' type-id='e456debf' mangled-name='geodet_grid_rings_type' visibility='default' elf-symbol-id='geodet_grid_rings_type'/>
    <var-decl name='geodet_grid_weights_type' type-id='fedc4580' mangled-name='geodet_grid_weights_type' visibility='default' elf-symbol-id='geodet_grid_weights_type'/>
    <var-decl name='geodet_group_type' type-id='a580c529' mangled-name='geodet_group_type' visibility='default' elf-symbol-id='geodet_group_type'/>
    <var-decl name='geodet_healpix_nside_type' type-id='74da91df' mangled-name='geodet_healpix_nside_type' visibility='default' elf-symbol-id='geodet_healpix_nside_type'/>
    <var-decl name='geodet_interpolation_weights_type' type-id='7e5d0920' mangled-name='geodet_interpolation_weights_type' visibility='default' elf-symbol-id='geodet_interpolation_weights_type'/>
    <var-decl name='geodet_knn_type' type-id='357b7c68' mangled-name='geodet_knn_type' visibility='default' elf-symbol-id='geodet_knn_type'/>
    <var-decl name='geodet_knn_options_init_type' type-id='ed39af9d' mangled-name='geodet_knn_options_init_type' visibility='default' elf-symbol-id='geodet_knn_options_init_type'/>
    <var-decl name='geodet_last_error_type' type-id='e5f872ed' mangled-name='geodet_last_error_type' visibility='default' elf-symbol-id='geodet_last_error_type'/>
    <var-decl name='geodet_least_squares_options_init_type' type-id='949131cc' mangled-name='geodet_least_squares_options_init_type' visibility='default' elf-symbol-id='geodet_least_squares_options_init_type'/>
    <var-decl name='geodet_multi_root_tile_reduce_type' type-id='47620557' mangled-name='geodet_multi_root_tile_reduce_type' visibility='default' elf-symbol-id='geodet_multi_root_tile_reduce_type'/>
    <var-decl name='geodet_nccl_id_create_type' type-id='4f45e539' mangled-name='geodet_nccl_id_create_type' visibility='default' elf-symbol-id='geodet_nccl_id_create_type'/>
    <var-decl name='geodet_pixel_centres_type' type-id='8147c39e' mangled-name='geodet_pixel_centres_type' visibility='default' elf-symbol-id='geodet_pixel_centres_type'/>
    <var-decl name='geodet_pixel_locate_type' type-id='8147c39e' mangled-name='geodet_pixel_locate_type' visibility='default' elf-symbol-id='geodet_pixel_locate_type'/>
    <var-decl name='geodet_point_index_create_type' type-id='f53b99d6' mangled-name='geodet_point_index_create_type' visibility='default' elf-symbol-id='geodet_point_index_create_type'/>
    <var-decl name='geodet_point_index_destroy_type' type-id='462ca834' mangled-name='geodet_point_index_destroy_type' visibility='default' elf-symbol-id='geodet_point_index_destroy_type'/>
    <var-decl name='geodet_point_index_knn_type' type-id='9b38897b' mangled-name='geodet_point_index_knn_type' visibility='default' elf-symbol-id='geodet_point_index_knn_type'/>
    <var-decl name='geodet_point_workspace_bytes_type' type-id='37debde0' mangled-name='geodet_point_workspace_bytes_type' visibility='default' elf-symbol-id='geodet_point_workspace_bytes_type'/>
    <var-decl name='geodet_polarised_spectra_type' type-id='69cd6843' mangled-name='geodet_polarised_spectra_type' visibility='default' elf-symbol-id='geodet_polarised_spectra_type'/>
    <var-decl name='geodet_polygon_count_type' type-id='b555f964' mangled-name='geodet_polygon_count_type' visibility='default' elf-symbol-id='geodet_polygon_count_type'/>
    <var-decl name='geodet_polygon_index_create_type' type-id='e0e4cb88' mangled-name='geodet_polygon_index_create_type' visibility='default' elf-symbol-id='geodet_polygon_index_create_type'/>
    <var-decl name='geodet_polygon_index_destroy_type' type-id='f2031424' mangled-name='geodet_polygon_index_destroy_type' visibility='default' elf-symbol-id='geodet_polygon_index_destroy_type'/>
    <var-decl name='geodet_polygon_label_type' type-id='a0b4a26e' mangled-name='geodet_polygon_label_type' visibility='default' elf-symbol-id='geodet_polygon_label_type'/>
    <var-decl name='geodet_polygon_measure_type' type-id='9442e672' mangled-name='geodet_polygon_measure_type' visibility='default' elf-symbol-id='geodet_polygon_measure_type'/>
    <var-decl name='geodet_polygon_pairs_type' type-id='dbd40d58' mangled-name='geodet_polygon_pairs_type' visibility='default' elf-symbol-id='geodet_polygon_pairs_type'/>
    <var-decl name='geodet_quadtree_create_type' type-id='b327cdda' mangled-name='geodet_quadtree_create_type' visibility='default' elf-symbol-id='geodet_quadtree_create_type'/>
    <var-decl name='geodet_quadtree_destroy_type' type-id='16049e8a' mangled-name='geodet_quadtree_destroy_type' visibility='default' elf-symbol-id='geodet_quadtree_destroy_type'/>
    <var-decl name='geodet_quadtree_label_type' type-id='1e859bd9' mangled-name='geodet_quadtree_label_type' visibility='default' elf-symbol-id='geodet_quadtree_label_type'/>
    <var-decl name='geodet_quadtree_leaves_type' type-id='cf5f9c5b' mangled-name='geodet_quadtree_leaves_type' visibility='default' elf-symbol-id='geodet_quadtree_leaves_type'/>
    <var-decl name='geodet_random_coefficients_type' type-id='8d114b46' mangled-name='geodet_random_coefficients_type' visibility='default' elf-symbol-id='geodet_random_coefficients_type'/>
    <var-decl name='geodet_reorder_type' type-id='69ab2c83' mangled-name='geodet_reorder_type' visibility='default' elf-symbol-id='geodet_reorder_type'/>
    <var-decl name='geodet_report_init_type' type-id='a574ddfb' mangled-name='geodet_report_init_type' visibility='default' elf-symbol-id='geodet_report_init_type'/>
    <var-decl name='geodet_resize_type' type-id='632573d1' mangled-name='geodet_resize_type' visibility='default' elf-symbol-id='geodet_resize_type'/>
    <var-decl name='geodet_resize_workspace_bytes_type' type-id='ea0b6bf6' mangled-name='geodet_resize_workspace_bytes_type' visibility='default' elf-symbol-id='geodet_resize_workspace_bytes_type'/>
    <var-decl name='geodet_segment_options_init_type' type-id='180c70dd' mangled-name='geodet_segment_options_init_type' visibility='default' elf-symbol-id='geodet_segment_options_init_type'/>
    <var-decl name='geodet_segment_reduce_type' type-id='deabd68e' mangled-name='geodet_segment_reduce_type' visibility='default' elf-symbol-id='geodet_segment_reduce_type'/>
    <var-decl name='geodet_segment_reduce_gradient_type' type-id='deabd68e' mangled-name='geodet_segment_reduce_gradient_type' visibility='default' elf-symbol-id='geodet_segment_reduce_gradient_type'/>
    <var-decl name='geodet_segment_softmax_type' type-id='f1169d4e' mangled-name='geodet_segment_softmax_type' visibility='default' elf-symbol-id='geodet_segment_softmax_type'/>
    <var-decl name='geodet_segment_softmax_gradient_type' type-id='49054fbf' mangled-name='geodet_segment_softmax_gradient_type' visibility='default' elf-symbol-id='geodet_segment_softmax_gradient_type'/>
    <var-decl name='geodet_segment_workspace_bytes_type' type-id='37debde0' mangled-name='geodet_segment_workspace_bytes_type' visibility='default' elf-symbol-id='geodet_segment_workspace_bytes_type'/>
    <var-decl name='geodet_sht_adjoint_type' type-id='77a63add' mangled-name='geodet_sht_adjoint_type' visibility='default' elf-symbol-id='geodet_sht_adjoint_type'/>
    <var-decl name='geodet_sht_analysis_type' type-id='c2abe5ee' mangled-name='geodet_sht_analysis_type' visibility='default' elf-symbol-id='geodet_sht_analysis_type'/>
    <var-decl name='geodet_sht_create_type' type-id='41a5a78d' mangled-name='geodet_sht_create_type' visibility='default' elf-symbol-id='geodet_sht_create_type'/>
    <var-decl name='geodet_sht_create_spread_type' type-id='c0f006ca' mangled-name='geodet_sht_create_spread_type' visibility='default' elf-symbol-id='geodet_sht_create_spread_type'/>
    <var-decl name='geodet_sht_describe_type' type-id='bdcd2a0c' mangled-name='geodet_sht_describe_type' visibility='default' elf-symbol-id='geodet_sht_describe_type'/>
    <var-decl name='geodet_sht_destroy_type' type-id='422bbb8c' mangled-name='geodet_sht_destroy_type' visibility='default' elf-symbol-id='geodet_sht_destroy_type'/>
    <var-decl name='geodet_sht_divergence_vorticity_type' type-id='c2abe5ee' mangled-name='geodet_sht_divergence_vorticity_type' visibility='default' elf-symbol-id='geodet_sht_divergence_vorticity_type'/>
    <var-decl name='geodet_sht_gradient_type' type-id='1ffe0841' mangled-name='geodet_sht_gradient_type' visibility='default' elf-symbol-id='geodet_sht_gradient_type'/>
    <var-decl name='geodet_sht_info_init_type' type-id='d36b94af' mangled-name='geodet_sht_info_init_type' visibility='default' elf-symbol-id='geodet_sht_info_init_type'/>
    <var-decl name='geodet_sht_least_squares_type' type-id='afaa8ca2' mangled-name='geodet_sht_least_squares_type' visibility='default' elf-symbol-id='geodet_sht_least_squares_type'/>
    <var-decl name='geodet_sht_least_squares_gradient_type' type-id='afaa8ca2' mangled-name='geodet_sht_least_squares_gradient_type' visibility='default' elf-symbol-id='geodet_sht_least_squares_gradient_type'/>
    <var-decl name='geodet_sht_options_init_type' type-id='03161ff9' mangled-name='geodet_sht_options_init_type' visibility='default' elf-symbol-id='geodet_sht_options_init_type'/>
    <var-decl name='geodet_sht_regrid_type' type-id='ed2b0354' mangled-name='geodet_sht_regrid_type' visibility='default' elf-symbol-id='geodet_sht_regrid_type'/>
    <var-decl name='geodet_sht_share_describe_type' type-id='c1e03f66' mangled-name='geodet_sht_share_describe_type' visibility='default' elf-symbol-id='geodet_sht_share_describe_type'/>
    <var-decl name='geodet_sht_share_init_type' type-id='321360a2' mangled-name='geodet_sht_share_init_type' visibility='default' elf-symbol-id='geodet_sht_share_init_type'/>
    <var-decl name='geodet_sht_slopes_type' type-id='77a63add' mangled-name='geodet_sht_slopes_type' visibility='default' elf-symbol-id='geodet_sht_slopes_type'/>
    <var-decl name='geodet_sht_synthesis_type' type-id='77a63add' mangled-name='geodet_sht_synthesis_type' visibility='default' elf-symbol-id='geodet_sht_synthesis_type'/>
    <var-decl name='geodet_sht_winds_type' type-id='77a63add' mangled-name='geodet_sht_winds_type' visibility='default' elf-symbol-id='geodet_sht_winds_type'/>
    <var-decl name='geodet_sht_workspace_bytes_type' type-id='f0b51931' mangled-name='geodet_sht_workspace_bytes_type' visibility='default' elf-symbol-id='geodet_sht_workspace_bytes_type'/>
    <var-decl name='geodet_spectrum_type' type-id='69cd6843' mangled-name='geodet_spectrum_type' visibility='default' elf-symbol-id='geodet_spectrum_type'/>
    <var-decl name='geodet_spectrum_options_init_type' type-id='29e0455b' mangled-name='geodet_spectrum_options_init_type' visibility='default' elf-symbol-id='geodet_spectrum_options_init_type'/>
    <var-decl name='geodet_status_name_type' type-id='8e5a0985' mangled-name='geodet_status_name_type' visibility='default' elf-symbol-id='geodet_status_name_type'/>
    <var-decl name='geodet_stream_create_type' type-id='5d455d17' mangled-name='geodet_stream_create_type' visibility='default' elf-symbol-id='geodet_stream_create_type'/>
    <var-decl name='geodet_stream_destroy_type' type-id='f1eb0faf' mangled-name='geodet_stream_destroy_type' visibility='default' elf-symbol-id='geodet_stream_destroy_type'/>
    <var-decl name='geodet_stream_synchronize_type' type-id='c5c4d065' mangled-name='geodet_stream_synchronize_type' visibility='default' elf-symbol-id='geodet_stream_synchronize_type'/>
    <var-decl name='geodet_subtract_type' type-id='9a2dfdda' mangled-name='geodet_subtract_type' visibility='default' elf-symbol-id='geodet_subtract_type'/>
    <var-decl name='geodet_tile_combine_type' type-id='e6c290ee' mangled-name='geodet_tile_combine_type' visibility='default' elf-symbol-id='geodet_tile_combine_type'/>
    <var-decl name='geodet_tile_options_init_type' type-id='638c30a6' mangled-name='geodet_tile_options_init_type' visibility='default' elf-symbol-id='geodet_tile_options_init_type'/>
    <var-decl name='geodet_tile_plan_create_type' type-id='2a9a8cb6' mangled-name='geodet_tile_plan_create_type' visibility='default' elf-symbol-id='geodet_tile_plan_create_type'/>
    <var-decl name='geodet_tile_plan_destroy_type' type-id='4e2714d5' mangled-name='geodet_tile_plan_destroy_type' visibility='default' elf-symbol-id='geodet_tile_plan_destroy_type'/>
    <var-decl name='geodet_tile_plan_run_type' type-id='864f5a66' mangled-name='geodet_tile_plan_run_type' visibility='default' elf-symbol-id='geodet_tile_plan_run_type'/>
    <var-decl name='geodet_tile_plan_workspace_bytes_type' type-id='afd900e2' mangled-name='geodet_tile_plan_workspace_bytes_type' visibility='default' elf-symbol-id='geodet_tile_plan_workspace_bytes_type'/>
    <var-decl name='geodet_tile_reduce_type' type-id='4fff6d09' mangled-name='geodet_tile_reduce_type' visibility='default' elf-symbol-id='geodet_tile_reduce_type'/>
    <var-decl name='geodet_transport_describe_type' type-id='4115d038' mangled-name='geodet_transport_describe_type' visibility='default' elf-symbol-id='geodet_transport_describe_type'/>
    <var-decl name='geodet_transport_init_type' type-id='56d159b6' mangled-name='geodet_transport_init_type' visibility='default' elf-symbol-id='geodet_transport_init_type'/>
    <var-decl name='geodet_verdict_name_type' type-id='5a139852' mangled-name='geodet_verdict_name_type' visibility='default' elf-symbol-id='geodet_verdict_name_type'/>
    <var-decl name='geodet_version_type' type-id='e5f872ed' mangled-name='geodet_version_type' visibility='default' elf-symbol-id='geodet_version_type'/>
    <function-type size-in-bits='64' id='403dbc71'>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='2088a7ff'>
      <parameter type-id='3fd85f25'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='c0ebd539'>
      <parameter type-id='78a547ed'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='dc1b6528'>
      <parameter type-id='7201d93c'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='8d78a70e'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7d3cd834'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='d3f24ca8'>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='a86e5f5e'>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='7d3c11fa'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='b37f05e6'>
      <parameter type-id='d617a2cf'/>
      <parameter type-id='2cd37da1'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='3cf71fd4'>
      <parameter type-id='cbd5d050'/>
      <parameter type-id='9152fcc5'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='ee3c7b68'>
      <parameter type-id='b34788eb'/>
      <parameter type-id='a7f7f607'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='c501fc1b'>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='123bcdbe'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='2e743904'>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='81dbbdb1'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='d72bf869'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='464c9b7e'>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='99d52a4c'/>
      <parameter type-id='123bcdbe'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='c9557163'>
      <parameter type-id='ca565551'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='d941ea3c'/>
      <parameter type-id='625b35e8'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='ff7cb4e7'>
      <parameter type-id='abd6101e'/>
      <parameter type-id='9559e2c9'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='b71254e1'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='13c521de'>
      <parameter type-id='e01bec66'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='436f7bd8'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='a98bfbdc'>
      <parameter type-id='e01bec66'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='436f7bd8'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='9c159f5a'>
      <parameter type-id='e01bec66'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='436f7bd8'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='4bf4d275'>
      <parameter type-id='e243e8a2'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='581e0f9f'>
      <parameter type-id='e243e8a2'/>
      <parameter type-id='d594cd49'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='60aaf9e4'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='cd7bbd56'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='9529fd99'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='c3c61e88'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='04d65028'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='e5793002'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='790c5c42'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='cd7bbd56'/>
      <parameter type-id='0cec800e'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='c48e2365'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='fc549f88'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='cd7bbd56'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='a5a30bf2'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='07737190'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='4b7f3785'>
      <parameter type-id='790c5c42'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='cd7bbd56'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='d04e8fd4'>
      <parameter type-id='ef25951b'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='2e8f1288'>
      <parameter type-id='ef25951b'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='5e5c1499'>
      <parameter type-id='7995f52e'/>
      <parameter type-id='d941ea3c'/>
      <parameter type-id='625b35e8'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='b02b8f11'>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='123bcdbe'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='b9f4aa74'>
      <parameter type-id='91198668'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='49a25f00'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='9142a461'>
      <parameter type-id='fc549f88'/>
      <parameter type-id='3fd85f25'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c080a834'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='358b17e8'>
      <parameter type-id='d594cd49'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='053d983d'>
      <parameter type-id='a8eb4352'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='14c9d28a'>
      <parameter type-id='a8eb4352'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='045ff795'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='7e67a037'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='ef6abde7'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='7e67a037'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='45cc9435'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='ad097f90'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='cfd90de4'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='5e324409'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='f6a9e867'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='c02b6fd9'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='ab5f4073'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='5e324409'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='e67dc636'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='9a0e9084'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='5e324409'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='0675c49c'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='caf6d401'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='ee757b7d'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='ee757b7d'/>
      <parameter type-id='0cec800e'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='6c74ff70'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='0e85c003'/>
      <parameter type-id='76af7257'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='e37e6adc'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='c02b6fd9'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='dc020b3b'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='9559e2c9'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='7cc12414'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='9559e2c9'/>
      <parameter type-id='0e85c003'/>
      <parameter type-id='3a8f5915'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='418b04b6'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='9559e2c9'/>
      <parameter type-id='9559e2c9'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='b71254e1'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='00af6e74'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='bbaaa105'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='f16ad8b4'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='ea53ada7'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='f2390e81'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='81dbbdb1'/>
      <parameter type-id='0e85c003'/>
      <parameter type-id='ec1e9809'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='baafbf58'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='92665bd6'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='8765f3a6'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='92665bd6'/>
      <parameter type-id='123bcdbe'/>
      <parameter type-id='0e85c003'/>
      <parameter type-id='be59b585'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='768083b4'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='f16ad8b4'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='8a2ab078'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='a8eb4352'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='81dbbdb1'/>
      <parameter type-id='0e85c003'/>
      <parameter type-id='ec1e9809'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='533dacb3'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='a8eb4352'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='1f526493'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='3f44339c'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='0dbe7de5'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='a8eb4352'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3f44339c'/>
      <parameter type-id='0e85c003'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='9b522b64'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='a8eb4352'/>
      <parameter type-id='bd7a946f'/>
      <parameter type-id='1f526493'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='3f44339c'/>
      <parameter type-id='0e85c003'/>
      <parameter type-id='5dc972be'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='f5c53114'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='ea5829bf'/>
      <parameter type-id='3fd85f25'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='fccc1806'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3fd85f25'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='23bcebe3'>
      <parameter type-id='efbfd217'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='5c47cf65'>
      <parameter type-id='0693d276'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='f5ee7019'>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='d941ea3c'/>
      <parameter type-id='625b35e8'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='0382662a'>
      <parameter type-id='9da381c4'/>
      <parameter type-id='0657645d'/>
      <parameter type-id='49a25f00'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='18897465'>
      <parameter type-id='9da381c4'/>
      <parameter type-id='26f56231'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='c8106091'>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='89db71a7'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='17f4f38b'>
      <parameter type-id='9da381c4'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='effab3d9'>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='17a18b2b'>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='63e171df'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='a7dab73c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d941ea3c'/>
      <parameter type-id='625b35e8'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='d95aeaa9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='c6c3aa78'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='78a547ed'/>
    </function-type>
    <function-type size-in-bits='64' id='276427e1'>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='3a059113'>
      <parameter type-id='ea5829bf'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='422fbe0f'>
      <parameter type-id='3fd85f25'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='69757987'>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='8b377f71'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='b3f73832'>
      <parameter type-id='9ab0b2cf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='44d02f1e'>
      <parameter type-id='d594cd49'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='00b438bc'>
      <parameter type-id='26f56231'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a47a063d'>
      <parameter type-id='243ae3ca'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ab7200eb'>
      <parameter type-id='a8eb4352'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='3cb6c438'>
      <parameter type-id='2cd37da1'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='16b5f348'>
      <parameter type-id='a604b0c1'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='635a8528'>
      <parameter type-id='b0d1eafd'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='5864705c'>
      <parameter type-id='efbfd217'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='72c10b7f'>
      <parameter type-id='f976bff4'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e95d21c7'>
      <parameter type-id='c080a834'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='9a8b92d6'>
      <parameter type-id='89db71a7'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='b6d3e30e'>
      <parameter type-id='c683248f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d0448e43'>
      <parameter type-id='9a8b852a'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6b3d8eb9'>
      <parameter type-id='3f8eb2be'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d2984ce2'>
      <parameter type-id='fcf62d33'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='09bc6292'>
      <parameter type-id='2a40839d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d075b9e2'>
      <parameter type-id='3a943bad'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='48f8c4e8'>
      <parameter type-id='269d5687'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='41aa66ff'>
      <parameter type-id='9152fcc5'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='24cb1cf9'>
      <parameter type-id='6334f066'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0ba7588a'>
      <parameter type-id='99647159'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='8046f73b'>
      <parameter type-id='07737190'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d6db7665'>
      <parameter type-id='0f261272'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='bed80b20'>
      <parameter type-id='d72bf869'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7cbe24bf'>
      <parameter type-id='95f49ad0'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='89ae62ac'>
      <parameter type-id='a3a36125'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5331b61'>
      <parameter type-id='8d3af120'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0b5b94f4'>
      <parameter type-id='039cc861'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7b5ced03'>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='498a3547'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
