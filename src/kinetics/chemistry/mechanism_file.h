/* The mechanism part of a case file. */
#ifndef KINETICS_MECHANISM_FILE_H
#define KINETICS_MECHANISM_FILE_H

#include "chemistry/mechanism.h"
#include "io/scanner.h"

/* Reads from "reference-pressure" to the last reaction. The result may be freed whether or not the
 * scanner is still ok. */
kin_mechanism kin_mechanism_scan(kin_scanner* scanner);
void kin_mechanism_free(kin_mechanism* mechanism);

#endif
