/** Reads HOCON into a checked {@code Configuration}, and tells every mistake with its file and line. */
@NullMarked
package rlgateway.config;

import org.jspecify.annotations.NullMarked;
