/** The {@code test} command and its case files. */
@NullMarked
package rlgateway.app.offline.cases;

import org.jspecify.annotations.NullMarked;
