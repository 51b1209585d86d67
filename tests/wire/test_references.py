import json

import pytest

from memvouch.wire import references

REFERRING = [
    {"previous_response_id": "x"},
    {"thread": {"type": "continue", "previous_message_id": "x"}},
    {"container": {"skills": [{"type": "custom", "skill_id": "x"}, {"type": "anthropic", "skill_id": "pptx"}]}},
    {"input": [{"type": "mcp_call", "error": {"file_id": "y"}, "file_id": "x"}]},
    {"conversation": "x"},
    {"conversation": {"id": "x"}},
    {"prompt": {"id": "x"}},
    {"container": "x"},
    {"container": {"skills": [{"skill_id": "x"}]}},
    {"tools": [{"type": "file_search", "vector_store_ids": ["x"]}]},
    {"tools": [{"type": "code_interpreter", "container": {"type": "auto", "file_ids": ["x"]}}]},
    {"input": [{"id": "x"}]},
    {"input": [{"type": "reasoning", "id": "x", "summary": []}]},
    {"input": [{"role": "user", "content": [{"type": "input_file", "file_id": "x"}]}]},
    {"input": [{"type": "tool_use", "type ": 1, "content": [{"file_id": "x"}]}]},
    {"type": "tool_use", "input": [{"role": "user", "content": [{"type": "input_file", "file_id": "x"}]}]},
    {"messages": [{"role": "assistant", "audio": {"id": "x"}}]},
    {"messages": [{"content": [{"type": "tool_result", "content": [{"source": {"file_id": "x"}}]}]}]},
]
HARMLESS = [
    {"thread": {"type": "create"}, "diagnostics": {"previous_message_id": "x"}},
    {"tools": [{"input_examples": [{"file_id": "x"}], "output_schema": {"default": {"container": "x"}}}]},
    {"client_metadata": {"conversation": "x"}},
    {"prompt": "Draw a jetty.", "audio": {"voice": "alloy"}, "metadata": {"file_id": "x"}},
    {"input": [{"type": "reasoning", "id": "x", "encrypted_content": "e"}, {"id": "x", "content": "Hello."}]},
    {"messages": [{"content": [{"type": "tool_use", "id": "x", "input": {"file_id": "x", "container": "x"}}]}]},
    {"tools": [{"parameters": {"properties": {"file_id": "x"}}}], "user_profile_id": "x"},
]


@pytest.mark.parametrize("body", REFERRING)
def test_a_request_refers_to_what_the_provider_holds(body):
    assert references.in_request(json.dumps(body).encode()) == {"x"}


@pytest.mark.parametrize("body", HARMLESS)
def test_the_callers_own_data_is_no_reference(body):
    assert references.in_request(json.dumps(body).encode()) == set()


def test_an_escaped_name_is_read_as_the_provider_reads_it():
    assert references.in_request(rb'{"previous_response_\u0069d": "x"}') == {"x"}


def test_a_model_cannot_claim_an_id_by_writing_it():
    call = {"type": "tool_use", "id": "toolu_1", "input": {"id": "theirs", "file_id": "theirs"}}
    made = {"type": "bash_code_execution_tool_result", "content": {"content": [{"file_id": "ours"}]}}
    answer = {"type": "message", "id": "msg_1", "content": [call, made], "container": {"id": "box"}}

    assert references.in_answer(json.dumps(answer).encode()) == {"ours", "box"}


def test_an_mcp_server_cannot_claim_an_id_for_its_caller():
    listed = {"type": "mcp_list_tools", "id": "mcpl_1", "tools": [{"annotations": {"file_id": "theirs"}}]}
    failed = {"type": "mcp_call", "id": "mcp_1", "error": {"content": {"previous_response_id": "theirs"}}}

    assert references.in_answer(json.dumps({"output": [listed, failed]}).encode()) == {"mcpl_1", "mcp_1"}
