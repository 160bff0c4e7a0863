package cli

import "nightcrew/pkg/home"

// AtHome makes an action of a verb that needs the home but not the board, and takes between least
// and most arguments.
func AtHome(least, most int, verb func(*Context, home.Home) error) ActionFunc {
	return func(c *Context) error {
		if _, err := Args(c, least, most); err != nil {
			return err
		}
		h, err := home.Find()
		if err != nil {
			return err
		}
		return verb(c, h)
	}
}
