"""A sentence for each word that a receipt can carry. The sets are open, so a word may have none."""

STATES = {
    "unchanged": "The request went out as the client sent it.",
    "replayed": "Earlier edits to this conversation were applied again, and nothing new was done.",
    "injected": "Evidence from memory was added to the newest message.",
    "folded": "Old history was taken out or shortened, and evidence that covers it was put in.",
    "folded_and_injected": "Old history was folded, and evidence from memory was added to the newest message.",
    "shadow": "Folding was only measured; this request took no new history out.",
    "retry": "It repeats a request that got no complete reply, so it went out with that one's edits.",
    "side_request": "A job beside the conversation, such as a title or a token count, gets no new edit and no memory.",
    "thinking_stripped": "The provider refused the thinking blocks, so the request was sent again without them.",
    "unparsed": "The body could not be read as a request of this protocol, and was passed on as it came.",
    "degraded": "Memory could not be used, so no new edit was made.",
    "edit_refused": "A planned edit failed verification and was dropped.",
    "erasure_under_way": "Sources were being erased, so no new edit was made.",
    "abandoned": "The client left while the request was being edited.",
}
_RESTRAINTS = {
    "prefill": "The request ends in a reply for the model to continue, so it may get no new edit.",
    "resumed_request": "The request resumes an earlier one, and must match it.",
}
# Why a candidate was admitted or refused.
RULINGS = {
    "passed": "Relevant to the newest message, not already in view, and within the budget.",
    "not_stored": "Its text is not stored: it was erased, or seen while capture was off.",
    "forgotten": "It has been forgotten, which can be undone.",
    "private_upstream": "It came through a private upstream, and may go to no other.",
    "expired": "The time until which it was to be remembered had passed.",
    "after_as_of": "It was said after the moment that was asked about.",
    "lane_policy": "It was saved on purpose, and the lane policy asked for captures alone.",
    "other_conversation": "It is tool output or a one-off job, which other conversations do not get.",
    "withdrawn": "The user edited that turn, or had its reply generated again.",
    "superseded": "A later statement has replaced it.",
    "about_someone_else": "The question is about one person, and memory says this of another.",
    "low_relevance": "It meets too little of what was asked.",
    "only_a_question": "It only asks something, and so is evidence of nothing.",
    "only_a_courtesy": "It is a reply that only acknowledges, such as 'Got it'.",
    "in_view": "The request already says it.",
    "redundant": "It repeats evidence that had been admitted.",
    "over_budget": "It did not fit in what was left of the budget for recall.",
    "not_selected": "The review model saw it, and found no answer in it.",
}
GATES = {
    **{word: f"The best candidate was refused. {sentence}" for word, sentence in RULINGS.items()},
    **STATES,
    **_RESTRAINTS,
    "passed": "Evidence passed the gate.",
    "no_candidates": "Memory was searched, and nothing matched.",
    "no_search_terms": "The message has no words worth searching for.",
    "not_asked": "Memory was not asked.",
    "recall_off": "Recall was turned off for this request.",
    "profile_not_due": "Recall was set to the profile, which is given on the first turn and then at a set cadence.",
    "tool_continuation": "The request only hands back a tool's output, and recall runs on new user turns.",
    "no_user_text": "The user wrote nothing new in this request.",
    "heartbeat": "The message is a scheduled heartbeat, not a question.",
    "server_tool_open": "A server tool is still running, and no text may be added until it ends.",
}
REVIEWS = {
    "reviewed": "The review model chose among the candidates.",
    **{
        word: f"{cause}, so recall took the fast path."
        for word, cause in {
            "no_model": "No review model is configured",
            "private_query": "The upstream is private, and the review model is on another server",
            "withheld_query": "The question may not be stored, and goes to no review model either",
            "nothing_to_review": "There was nothing to search for or to choose among",
            "resting": "The review model had failed shortly before",
            "too_slow": "The review model did not finish in time",
            "unreachable": "The review model could not be reached, or its answer could not be read",
            "rate_limited": "The review model's server answered 429",
            "server_error": "The review model's server answered with an error",
            "prompt_refused": "The review model's server refused the prompt",
            "wrong_answer": "The review model's reply was no valid selection",
        }.items()
    },
}
FOLDS = {
    **_RESTRAINTS,
    "cold_cache": "Folded, since the provider's cache was cold and rewriting the history cost nothing extra.",
    "break_even": "Folded, since carrying old history had come to cost as much as rewriting the cache.",
    "near_window": "Folded, since the request was near the size of the model's window.",
    "overflow": "Folded and sent again, since the provider had refused the request as too long.",
    "too_little": "Not folded, since too little could have been removed.",
    "cache_is_cheaper": "Not folded, since reading old history from the cache was still cheaper than rewriting it.",
    "loss_limit": "Not folded, since the loss would have passed the limit had the conversation ended here.",
    "bound_reasoning": "Not folded, since the reasoning in this request is bound to the history before it.",
    "server_history": "Not folded, since the provider holds this conversation's history.",
    "client_window": "Not folded, since the client drops old messages itself and no fold would last.",
    "compress_off": "Not folded, since compression was turned off.",
}
WARNINGS = {
    "history_exceeds_window": "The client's own history no longer fits the model: compact it before leaving the proxy.",
    "history_near_size_limit": "The client's own request is nearing the size limit: compact it soon.",
    "storage_quota_exceeded": "A storage quota is used up, so nothing new was stored.",
}
OUTCOMES = {
    "complete": "The provider answered in full.",
    "incomplete": "The answer stopped short.",
    "background": "The provider accepted it, to answer later.",
    "context_overflow": "The provider refused it as too long.",
    "upstream_error": "The provider answered with an error.",
    "upstream_timeout": "The provider did not answer in time.",
    "upstream_unreachable": "The provider could not be reached.",
    "unreadable_answer": "The answer was passed on, but could not be read.",
    "client_disconnected": "The client hung up before the answer ended.",
    "token_budget_exceeded": "It was refused, since it might have gone over a token budget.",
    "foreign_provider_id": "It was refused, since it named something that another partition made at the provider.",
    "receipt_unwritable": "It was refused, since its receipt could not be stored just then.",
    "interrupted": "The request was cut off.",
}
# From the strongest cover to the weakest.
GRADES = {
    "quoted": "Quoted whole in the evidence.",
    "extracted": "Verbatim excerpts are in the evidence; the rest is recoverable from memory.",
    "redundant": "The same text is still in the request.",
    "pointer": "Not in the request. Recoverable from memory, by recall or by id.",
}
