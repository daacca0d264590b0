#!/bin/sh
echo "1..0 # SKIP the unit tests need Check, which configure did not find"
