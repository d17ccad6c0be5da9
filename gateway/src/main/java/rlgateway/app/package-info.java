/** The commands, and the wiring of a running gateway. Only this package names a concrete engine. */
@NullMarked
package rlgateway.app;

import org.jspecify.annotations.NullMarked;
