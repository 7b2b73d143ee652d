/* Any bytes, written as valid JSON, XML or one line of text. What is not UTF-8 becomes '?'. */
#pragma once

#include <stdio.h>

/* With its quotes; null for a null pointer. */
void put_json_string(FILE *out, const char *text);

/* null for NaN and infinities, which JSON lacks. */
void put_json_number(FILE *out, double number);

/* Fit for an element's content or an attribute in double quotes. */
void put_xml_text(FILE *out, const char *text);

/* Control characters become '?' too. */
void put_single_line(FILE *out, const char *text);
