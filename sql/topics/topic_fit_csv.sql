-- One row: the fit to show, with what its honesty check and nowcast check found.
select
    run_id, fitted_at, model, topics, coalesce(crime_type, 'all types') as crime_type, period,
    first_date, last_date, articles, vocabulary_size, tokens, common_word_share, chains, iterations,
    converged, status, is_quick, verdict, topic_honesty.sentence, mae_with_text, mae_without_text,
    mae_shifted_text, gain, gain_p_value, shift_p_value, checks.sentence as nowcast_check
from latest_topic_fit
left join topic_honesty using (run_id)
left join topic_nowcast_checks as checks using (run_id)
