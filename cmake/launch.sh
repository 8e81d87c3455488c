#!/usr/bin/env bash
# Runs a GPU test, behind the words in $GPU_TEST_LAUNCHER, which semicolons separate.
IFS=';' read -ra launcher <<<"${GPU_TEST_LAUNCHER:-}"
exec "${launcher[@]}" "$@"
