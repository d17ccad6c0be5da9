/** What every engine offers: one all-or-nothing verdict over a list of claims. */
@NullMarked
package rlgateway.engine;

import org.jspecify.annotations.NullMarked;
