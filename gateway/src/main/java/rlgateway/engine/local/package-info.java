/** The engine that keeps its state in this process. Its times are whole microseconds of the injected clock. */
@NullMarked
package rlgateway.engine.local;

import org.jspecify.annotations.NullMarked;
