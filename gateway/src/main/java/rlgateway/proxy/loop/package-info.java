/** A worker's event loop: its timers, and the few things we need of it that Vert.x does not publish. */
@NullMarked
package rlgateway.proxy.loop;

import org.jspecify.annotations.NullMarked;
