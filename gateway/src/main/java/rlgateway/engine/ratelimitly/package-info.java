/** The engine whose state lives in the Ratelimitly service. */
@NullMarked
package rlgateway.engine.ratelimitly;

import org.jspecify.annotations.NullMarked;
