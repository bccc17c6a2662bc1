package judgefile

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var errNotArithmetic = errors.New("is neither a value nor arithmetic on whole numbers with + - * / % ( ) min max")

// calculate works out arithmetic, which is written as in Go. An error completes
// a sentence that starts with the placeholder.
func (v *values) calculate(text string) (int64, error) {
	tree, err := parser.ParseExpr(text)
	if err != nil {
		return 0, errNotArithmetic
	}
	if _, isName := tree.(*ast.Ident); isName {
		return 0, fmt.Errorf("is not a value; there is %s", v.names())
	}
	return v.evaluate(tree)
}

func (v *values) names() string { return strings.Join(slices.Sorted(maps.Keys(v.byName)), ", ") }

func (v *values) evaluate(tree ast.Expr) (int64, error) {
	switch node := tree.(type) {
	case *ast.ParenExpr:
		return v.evaluate(node.X)
	case *ast.BasicLit:
		if number, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 10, 64); err == nil {
			return number, nil
		}
	case *ast.Ident:
		value, known := v.byName[node.Name]
		if number, isNumber := value.(int64); isNumber {
			return number, nil
		} else if known {
			return 0, fmt.Errorf("calculates with %s, which is not a whole number", node.Name)
		}
		return 0, fmt.Errorf("has %s, which is not a value; there is %s", node.Name, v.names())
	case *ast.UnaryExpr:
		return v.apply(node.Op.String(), &ast.BasicLit{Kind: token.INT, Value: "0"}, node.X)
	case *ast.BinaryExpr:
		return v.apply(node.Op.String(), node.X, node.Y)
	case *ast.CallExpr:
		if name, isName := node.Fun.(*ast.Ident); isName && len(node.Args) == 2 {
			return v.apply(name.Name, node.Args[0], node.Args[1])
		}
	}
	return 0, errNotArithmetic
}

func (v *values) apply(operation string, left, right ast.Expr) (int64, error) {
	a, err := v.evaluate(left)
	if err != nil {
		return 0, err
	}
	b, err := v.evaluate(right)
	if err != nil {
		return 0, err
	}
	if b == 0 && (operation == "/" || operation == "%") {
		return 0, errors.New("divides by zero")
	}
	switch operation {
	case "+":
		return a + b, nil
	case "-":
		return a - b, nil
	case "*":
		return a * b, nil
	case "/":
		return a / b, nil
	case "%":
		return a % b, nil
	case "min":
		return min(a, b), nil
	case "max":
		return max(a, b), nil
	}
	return 0, errNotArithmetic
}
