/** The settings of the process as a whole, beside its rules. */
@NullMarked
package rlgateway.rules.settings;

import org.jspecify.annotations.NullMarked;
