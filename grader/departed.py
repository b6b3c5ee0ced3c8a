"""Members that libraries, and Python itself, have lost or gained in recent versions."""

DEPARTED = frozenset(
    """
    append iteritems mad lookup ix tshift slice_shift applymap first last bool pad backfill swapaxes
    view ravel is_monotonic week weekofyear weekday_name get_value set_value get_values as_matrix
    from_items from_csv sort sortlevel reindex_axis to_dense to_sparse nonzero clip_lower clip_upper
    format is_integer

    ptp itemset newbyteorder tostring in1d trapz product cumproduct alltrue sometrue row_stack int
    float object str long unicode complex mat NaN Inf infty NINF PINF asscalar msort

    A A1 H interp simps cumtrapz binom_test stats np load_boston get_feature_names
    plot_confusion_matrix plot_roc_curve

    batched sumprod fma kde binomialvariate walk full_match
    """.split()  # noqa: SIM905
)
