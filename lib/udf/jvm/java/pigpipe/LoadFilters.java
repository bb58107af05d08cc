package pigpipe;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.mapreduce.Job;
import org.apache.pig.Expression;
import org.apache.pig.Expression.OpType;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPredicatePushdown;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/**
 * Offers the conditions of a FILTER to a loader, as its partition filter and as its predicate.
 * A condition is a tuple of an OpType's name and its operands, or null for one that Pig's Expression can't say.
 */
final class LoadFilters {
    /** Makes a Job when one is needed, since that takes time. */
    interface Jobs {
        Job next() throws IOException;
    }

    private final Schema own;
    private final Schema declared;
    private final List<Object> conditions;
    private Collection<String> columns;
    private Collection<OpType> operators;

    LoadFilters(Schema own, Schema declared, List<Object> conditions) {
        this.own = own;
        this.declared = declared;
        this.conditions = conditions;
    }

    /** Returns for each condition whether the loader has taken it over. It must apply a partition filter, but no predicate. */
    List<Boolean> push(LoadFunc loader, String location, Jobs jobs) throws IOException {
        List<Boolean> applied = new ArrayList<>(Collections.nCopies(conditions.size(), false));
        if (conditions.isEmpty() || own == null || declared == null || own.size() != declared.size()) {
            return applied;
        }
        String[] keys = ((LoadMetadata) loader).getPartitionKeys(location, jobs.next());
        if (keys != null) {
            columns = Arrays.asList(keys);
            operators = EnumSet.complementOf(EnumSet.of(OpType.OP_NOT, OpType.OP_NULL));
            Expression filter = allImplied(applied);
            if (filter != null) {
                ((LoadMetadata) loader).setPartitionFilter(filter);
            }
            for (int i = 0; i < conditions.size(); i++) {
                applied.set(i, exact(conditions.get(i)) != null);
            }
        }
        if (loader instanceof LoadPredicatePushdown) {
            LoadPredicatePushdown taker = (LoadPredicatePushdown) loader;
            columns = taker.getPredicateFields(location, jobs.next());
            operators = taker.getSupportedExpressionTypes();
            Expression predicate = columns == null || operators == null ? null : allImplied(applied);
            if (predicate != null) {
                taker.setPushdownPredicate(predicate);
            }
        }
        return applied;
    }

    private Expression allImplied(List<Boolean> applied) throws IOException {
        Expression all = null;
        for (int i = 0; i < conditions.size(); i++) {
            all = applied.get(i) ? all : both(all, implied(conditions.get(i)));
        }
        return all;
    }

    private Expression both(Expression left, Expression right) {
        if (left == null || right == null || !operators.contains(OpType.OP_AND)) {
            return left == null ? right : left;
        }
        return new Expression.BinaryExpression(left, right, OpType.OP_AND);
    }

    /** Returns something that the loader takes and that holds wherever a condition does, or null. */
    private Expression implied(Object condition) throws IOException {
        Tuple parts = (Tuple) condition;
        OpType type = parts == null ? null : OpType.valueOf((String) parts.get(0));
        if (type == OpType.OP_AND) {
            return both(implied(parts.get(1)), implied(parts.get(2)));
        }
        if (type == OpType.OP_OR && operators.contains(type)) {
            return binary(implied(parts.get(1)), implied(parts.get(2)), type);
        }
        return exact(condition);
    }

    /** Returns the very condition or operand, or null if the loader does not take all of it. */
    private Expression exact(Object condition) throws IOException {
        Tuple parts = (Tuple) condition;
        if (parts == null) {
            return null;
        }
        OpType type = OpType.valueOf((String) parts.get(0));
        if (type == OpType.TERM_CONST) {
            return new Expression.Const(parts.get(1));
        }
        if (type == OpType.TERM_COL) {
            int position = (Integer) parts.get(1);
            Schema.FieldSchema field = own.getField(position);
            boolean isCast = field.type != declared.getField(position).type;
            return !isCast && columns.contains(field.alias) ? column(field) : null;
        }
        Expression first = operators.contains(type) ? exact(parts.get(1)) : null;
        if (first != null && parts.size() == 2) {
            return new Expression.UnaryExpression(first, type);
        }
        return first == null ? null : binary(first, exact(parts.get(2)), type);
    }

    /** The constructor takes the type too since Pig 0.18. */
    private static Expression column(Schema.FieldSchema field) throws IOException {
        Constructor<?> constructor = Expression.Column.class.getConstructors()[0];
        try {
            return (Expression) constructor.newInstance(Arrays.copyOf(new Object[] {field.alias, field.type}, constructor.getParameterCount()));
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        }
    }

    private static Expression binary(Expression left, Expression right, OpType type) {
        return left == null || right == null ? null : new Expression.BinaryExpression(left, right, type);
    }
}
