package rlgateway.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How one value was written: what the HOCON parser forgets, such as the line of each key and their order. */
final class Outline {
    enum Form {
        /** A block that only a dotted key stands for. */
        IMPLIED,
        BLOCK,
        /** Comes from a substitution, so it may be a block that a later one adds to. */
        SUBSTITUTED,
        VALUE
    }

    private final Place place;
    private final int position;
    private final Map<String, Outline> children = new LinkedHashMap<>(2);
    private final List<Outline> elements = new ArrayList<>();
    private final List<List<String>> references = new ArrayList<>();
    private Form form = Form.IMPLIED;
    private long characters;
    private long expanded = -1;

    /** @param position grows in the order of writing, through includes too */
    Outline(Place place, int position) {
        this.place = place;
        this.position = position;
    }

    Place place() {
        return place;
    }

    int position() {
        return position;
    }

    Form form() {
        return form;
    }

    void form(Form form) {
        this.form = form;
    }

    boolean isImplied() {
        return form == Form.IMPLIED;
    }

    Set<String> keys() {
        return children.keySet();
    }

    @Nullable
    Outline child(String key) {
        return children.get(key);
    }

    void put(String key, Outline child) {
        children.put(key, child);
    }

    List<Outline> elements() {
        return elements;
    }

    void addText(int length) {
        characters += length;
    }

    void addReference(List<String> path) {
        references.add(path);
    }

    /** Takes in the value that this one replaces and builds on. */
    void extend(Outline earlier) {
        children.putAll(earlier.children);
        elements.addAll(earlier.elements);
        references.addAll(earlier.references);
        characters += earlier.characters;
    }

    /** How many parts {@link #extend} would copy. */
    long parts() {
        return (long) children.size() + elements.size() + references.size() + characters;
    }

    /** About how many characters this value has once its substitutions are made; no more than {@code most}. */
    long expandedSize(Outline root, long most) {
        if (expanded < 0) {
            // A cycle finds this zero, and is then reported by the parser.
            expanded = 0;
            long size = characters + 1;
            for (Outline part : children.values()) {
                size += part.expandedSize(root, most);
            }
            for (Outline part : elements) {
                size += part.expandedSize(root, most);
            }
            for (List<String> path : references) {
                size += root.nearest(path).expandedSize(root, most);
            }
            expanded = Math.min(size, most);
        }
        return expanded;
    }

    /** The value at this path, or else the closest that encloses it. */
    private Outline nearest(List<String> path) {
        Outline found = this;
        for (String key : path) {
            Outline child = found.children.get(key);
            if (child == null) {
                return found.form == Form.SUBSTITUTED ? found : new Outline(place, 0);
            }
            found = child;
        }
        return found;
    }
}
