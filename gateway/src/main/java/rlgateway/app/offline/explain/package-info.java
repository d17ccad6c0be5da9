/** The {@code explain} command. */
@NullMarked
package rlgateway.app.offline.explain;

import org.jspecify.annotations.NullMarked;
